-- The page limit of each seed. A URL is queued only while its seed's pages and open URLs together are under the limit,
-- which makes the limit exact. The rest count as refused and wait as spares, "fingerprint host entry", until an open
-- URL turns out to be no page. What a sitemap lists is a last resort, for when the links have run out.
-- A seed's budget and spares are in the partition of its own host. Other partitions tell it of their URLs by letter.
-- uses: slots, seen, backlog
local TIERS = { 'redirects', 'preferred', 'links', 'listed', 'sitemaps', 'deferred' }
local LEAST_SPARES = 1000
-- Starts a spare whose host is in another partition.
local ELSEWHERE = '>'

local function budgetOf(seed)
  local pages, open = string.match(call('HGET', key.budgets, seed) or '0 0', '(%-?%d+) (%-?%d+)')
  return { pages = tonumber(pages), open = tonumber(open) }
end

local function saveBudget(seed, budget)
  call('HSET', key.budgets, seed, budget.pages .. ' ' .. budget.open)
end

local function hasBudget(seed)
  return not crawl.partitions or call('HEXISTS', key.budgets, seed) == 1
end

local function postBudget(seed, pages, open, spares)
  post({ kind = 'budget', seed = seed, pages = pages, open = open, spares = spares })
end

local function returnPlace(seed)
  postBudget(seed, 0, -1, {})
end

-- Queues a URL that has had its outcome. It was asked for by name, so it gets in even if its seed is at the limit.
local function queueAgain(host, entry, seed)
  if crawl.perSeed and seed and hasBudget(seed) then
    local budget = budgetOf(seed)
    saveBudget(seed, { pages = budget.pages, open = budget.open + 1 })
  elseif crawl.perSeed and seed then
    postBudget(seed, 0, 1, {})
  end
  push(host, { entry }, 'normal')
  startIdleSlots(host, 1, park)
end

local function sparesOf(seed, tier)
  return key.spares .. tier .. ':' .. seed
end

-- Those that are worth keeping, each with `mark` in front.
local function unseenSpares(spares, areLogged, mark)
  local unseen, refused = {}, 0
  for _, spare in ipairs(spares) do
    local fingerprint = string.match(spare, '^%S+')
    if not has(seen, fingerprint, spreadOf(fingerprint)) then unseen[#unseen + 1] = mark .. spare end
    if areLogged and refuse(fingerprint, 'seed-limit') then refused = refused + 1 end
  end
  countSkipped('seed-limit', refused)
  return unlessEmpty(unseen)
end

local function keepSpares(seed, tier, spares)
  local list = sparesOf(seed, tier)
  local room = math.max(LEAST_SPARES, 4 * crawl.perSeed) - call('LLEN', list)
  while #spares > math.max(0, room) do spares[#spares] = nil end
  callWithAll('RPUSH', list, spares)
end

-- False if it has been seen meanwhile.
local function queueSpare(spare, start)
  if not admit(spare.fingerprint) then return false end
  enqueue(spare.host, { spare.entry }, spare.tier == 'redirects' and 'urgent' or 'normal', start)
  return true
end

-- Such a URL gets in only when its seed has no other open, as it may lead to URLs that deserve the room more.
local function goesSingly(tier)
  if tier == 'links' or tier == 'listed' then return crawl.prefers ~= nil end
  return tier == 'sitemaps' or tier == 'deferred'
end

-- Returns how many it queued.
local function refill(seed, budget, start)
  local before = budget.open
  for _, tier in ipairs(TIERS) do
    local room = crawl.perSeed - budget.pages - budget.open
    if tier == 'listed' and budget.open > 0 then room = 0 end
    if goesSingly(tier) then room = math.min(room, 1 - budget.open) end
    if budget.pages >= crawl.perSeed then call('DEL', sparesOf(seed, tier)) end
    while room > 0 do
      local line = call('LPOP', sparesOf(seed, tier))
      if not line then break end
      local mark, fingerprint, host, entry = string.match(line, '^(' .. ELSEWHERE .. '?)(%S+) (%S+) (.*)')
      local spare = { kind = 'offer', seed = seed, tier = tier, fingerprint = fingerprint, host = host, entry = entry }
      if mark == ELSEWHERE then post(spare) end
      if mark == ELSEWHERE or queueSpare(spare, start) then
        budget.open = budget.open + 1
        room = room - 1
      end
    end
  end
  saveBudget(seed, budget)
  return budget.open - before
end

-- change: {seed, pages, open, spares: {tier: {spare}}}, where pages and open are added. Returns how many it queued.
local function changeBudget(change, start)
  local budget = budgetOf(change.seed)
  budget.pages = budget.pages + change.pages
  budget.open = budget.open + change.open
  for tier, spares in pairs(change.spares) do keepSpares(change.seed, tier, spares) end
  return refill(change.seed, budget, start)
end

-- Takes such changes from this partition's hosts. `isOwn` says that the seed's host is one of them.
local function settleBudgets(changes, start, areLogged)
  local added = 0
  for _, change in ipairs(changes) do
    local isHere, unseen = change.isOwn or hasBudget(change.seed), {}
    for tier, spares in pairs(change.spares) do unseen[tier] = unseenSpares(spares, areLogged, isHere and '' or ELSEWHERE) end
    change.spares = unseen
    if isHere then
      added = added + changeBudget(change, start)
    elseif next(unseen) or change.pages ~= 0 or change.open ~= 0 then
      postBudget(change.seed, change.pages, change.open, unseen)
    end
  end
  return added
end
