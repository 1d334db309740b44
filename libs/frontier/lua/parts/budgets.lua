-- The page limit of each seed. A URL is queued only while its seed's pages and open URLs together are under the limit,
-- which makes the limit exact. The rest count as refused and wait as spares, "fingerprint host entry", until an open
-- URL turns out to be no page. What a sitemap lists is a last resort, for when the links have run out.
-- uses: slots, seen, backlog
local TIERS = { 'redirects', 'preferred', 'links', 'listed', 'sitemaps', 'deferred' }
local LEAST_SPARES = 1000

local function budgetOf(seed)
  local pages, open = string.match(call('HGET', key.budgets, seed) or '0 0', '(%d+) (%-?%d+)')
  return { pages = tonumber(pages), open = tonumber(open) }
end

local function saveBudget(seed, budget)
  call('HSET', key.budgets, seed, budget.pages .. ' ' .. budget.open)
end

-- Queues a URL that has had its outcome. It was asked for by name, so it gets in even if its seed is at the limit.
local function queueAgain(host, entry, seed)
  if crawl.perSeed and seed then
    local budget = budgetOf(seed)
    saveBudget(seed, { pages = budget.pages, open = budget.open + 1 })
  end
  push(host, { entry }, 'normal')
  startIdleSlots(host, 1, park)
end

local function sparesOf(seed, tier)
  return key.spares .. tier .. ':' .. seed
end

local function keepSpares(seed, tier, spares, areLogged)
  local list, kept, refused = sparesOf(seed, tier), {}, 0
  local room = math.max(LEAST_SPARES, 4 * crawl.perSeed) - call('LLEN', list)
  for _, spare in ipairs(spares) do
    local fingerprint = string.match(spare, '^%S+')
    if #kept < room and not has(seen, fingerprint, spreadOf(fingerprint)) then kept[#kept + 1] = spare end
    if areLogged and refuse(fingerprint, 'seed-limit') then refused = refused + 1 end
  end
  countSkipped('seed-limit', refused)
  callWithAll('RPUSH', list, kept)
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
      local fingerprint, host, entry = string.match(call('LPOP', sparesOf(seed, tier)) or '', '^(%S+) (%S+) (.*)')
      if not fingerprint then break end
      if admit(fingerprint) then
        enqueue(host, { entry }, tier == 'redirects' and 'urgent' or 'normal', start)
        budget.open = budget.open + 1
        room = room - 1
      end
    end
  end
  saveBudget(seed, budget)
  return budget.open - before
end

-- budgets: {{seed, pages, open, spares: {tier: {spare}}}}, where pages and open are changes. Returns how many it queued.
local function settleBudgets(budgets, start, areLogged)
  local added = 0
  for _, change in ipairs(budgets) do
    local budget = budgetOf(change.seed)
    budget.pages = budget.pages + change.pages
    budget.open = budget.open + change.open
    for tier, spares in pairs(change.spares) do keepSpares(change.seed, tier, spares, areLogged) end
    added = added + refill(change.seed, budget, start)
  end
  return added
end
