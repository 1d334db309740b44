-- The evidence on traps. Turns at one host may run side by side, so each adds its differences to what is stored.
-- uses: slots, seen, budgets

local MAX_GROUPS, MAX_HELD_OF_GROUP, MAX_HELD, MARKS_A_GENERATION = 100, 10000, 200000, 100000
local SUMMED = { 'repeats', 'weight', 'samples', 'passed' }

local function evidenceOf(host, group)
  local stored = call('HGET', key.traps .. host, group)
  return stored and cjson.decode(stored)
end

local function countTrapped(host, change)
  if change ~= 0 and call('ZINCRBY', key.trapped, change, host) == '0' then call('ZREM', key.trapped, host) end
end

-- Queues a URL that was skipped as a trap. It does so once, since its `marker` joins the seen set.
-- url: {host, group, marker, seed, entry}. With `hasPlace`, its seed has made room for it.
local function freeFromTrap(url, evidence, hasPlace)
  local host = url.host
  if crawl.perSeed and not hasPlace then
    if not hasBudget(url.seed) then return post({ kind = 'reserve', seed = url.seed, trapped = url }) end
    local budget = budgetOf(url.seed)
    if budget.pages + budget.open >= crawl.perSeed then return false end
  end
  if not admit(url.marker) then return false end
  countSkipped('trap', -1)
  noteOverruled()
  countTrapped(host, -1)
  if evidence then evidence.skipped = evidence.skipped - 1 end
  queueAgain(host, url.entry, not hasPlace and url.seed)
  return true
end

-- The same outside a turn. It reopens a finished crawl.
local function overrule(url, hasPlace)
  local evidence = evidenceOf(url.host, url.group)
  if not freeFromTrap(url, evidence, hasPlace) then return false end
  if evidence then call('HSET', key.traps .. url.host, url.group, cjson.encode(evidence)) end
  reopen()
  return true
end

local function heldKey(host, group)
  return key.held .. host .. ' ' .. group
end

-- Keeps skipped URLs, as far as there is room, in case their verdict is revoked.
local function hold(host, group, urls)
  if #urls == 0 or tonumber(call('HGET', key.crawl, 'held') or 0) >= MAX_HELD / (crawl.partitions or 1) then return end
  if call('LLEN', heldKey(host, group)) >= MAX_HELD_OF_GROUP then return end
  for _, url in ipairs(urls) do call('RPUSH', heldKey(host, group), cjson.encode(url)) end
  call('HINCRBY', key.crawl, 'held', #urls)
end

local function revoke(host, group, evidence)
  local urls = call('LRANGE', heldKey(host, group), 0, -1)
  if #urls == 0 then return end
  call('DEL', heldKey(host, group))
  call('HINCRBY', key.crawl, 'held', -#urls)
  for _, held in ipairs(urls) do
    local url = cjson.decode(held)
    url.host, url.group = host, group
    freeFromTrap(url, evidence)
  end
  saveSets()
end

-- In a full table, the group with the shortest run gives way, unless it has skipped a URL.
local function makeRoom(host)
  if call('HLEN', key.traps .. host) < MAX_GROUPS then return true end
  local stored, weakest, least = call('HGETALL', key.traps .. host), nil, math.huge
  for at = 1, #stored, 2 do
    local evidence = cjson.decode(stored[at + 1])
    if evidence.skipped == 0 and evidence.weight < least then weakest, least = stored[at], evidence.weight end
  end
  return weakest ~= nil and call('HDEL', key.traps .. host, weakest) == 1
end

local function mergeEvidence(host, change)
  local before, after, stored = change.before, change.after, evidenceOf(host, change.group)
  local hasRoom = stored or makeRoom(host)
  stored = stored or before
  local foundNew, isOvertaken = after.resets > before.resets, stored.resets ~= before.resets
  local merged = isOvertaken and not foundNew and stored or after
  if foundNew then
    merged.resets = stored.resets + 1
    merged.longestGap = math.max(stored.longestGap, after.longestGap)
  elseif not isOvertaken then
    for _, name in ipairs(SUMMED) do merged[name] = stored[name] + after[name] - before[name] end
    merged.needed = math.min(stored.needed, after.needed)
  end
  merged.skipped = stored.skipped + #change.held
  countTrapped(host, #change.held)
  hold(host, change.group, change.held)
  if foundNew or isOvertaken then revoke(host, change.group, merged) end
  if hasRoom then call('HSET', key.traps .. host, change.group, cjson.encode(merged)) end
end

-- The marks are kept in two generations, so the oldest are forgotten. That only makes a page look new.
local function keepMarks(marks)
  if #marks == 0 then return end
  callWithAll('SADD', key.marks, marks)
  if call('SCARD', key.marks) < MARKS_A_GENERATION then return end
  call('UNLINK', key.oldMarks)
  call('RENAME', key.marks, key.oldMarks)
end
