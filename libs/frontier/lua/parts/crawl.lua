-- The crawl's state. Nothing runs against a crawl that was deleted or started afresh.
local crawl = fieldsOf(key.crawl, 'id', 'state', 'ready', 'revision', 'slots', 'seats', 'maxPages', 'maxTimeMs',
  'elapsedMs', 'perSeed', 'prefers', 'longestDelayMs', 'sharedSince', 'sharedUntil', 'maxHosts', 'partitions',
  'partition', 'quota', 'recrawls', 'isFull')
if crawl.id ~= id then return '"gone"' end
for _, name in ipairs({ 'revision', 'slots', 'seats', 'maxPages', 'maxTimeMs', 'elapsedMs', 'perSeed', 'maxHosts' }) do
  crawl[name] = tonumber(crawl[name])
end
crawl.longestDelayMs = tonumber(crawl.longestDelayMs or 0)

-- Only the home partition decides on the crawl's state and options. The others follow it.
local isHome = not crawl.partition

-- Redis waits for replicas only to have what was written.
if args.isConfirmed then call('HSET', key.crawl, 'confirmedAt', now) end

-- Leaves a letter for the partition of its `host` or its `seed`, or else for home. letters.lua acts on it, once.
-- Its number rises also where a server has lost its last writes.
local hasPosted = false
local function post(letter)
  local number = string.format('%.0f', math.max(now * 1000, (call('HGET', key.crawl, 'posted') or 0) + 1))
  call('HSET', key.crawl, 'posted', number)
  call('RPUSH', key.outbox, number .. ' ' .. cjson.encode(letter))
  hasPosted = true
end

local function timeIsUp()
  return crawl.maxTimeMs ~= nil and crawl.elapsedMs >= crawl.maxTimeMs
end

-- A continuous crawl goes on past its page limit, and its workers then fetch nothing but revisits. A partition is told.
local function isFull()
  if not crawl.recrawls or not crawl.maxPages then return false end
  return crawl.isFull ~= nil or tonumber(call('HGET', key.counts, 'fetched') or 0) >= crawl.maxPages
end

-- How many more URLs may be leased. Leased ones are reserved against the page limit until they commit.
local function room()
  if crawl.state ~= 'running' or not crawl.ready or args.isAsleep or timeIsUp() then return 0 end
  if not crawl.maxPages or isFull() then return math.huge end
  local counts = fieldsOf(key.counts, 'fetched', 'active')
  local limit = crawl.partitions and (crawl.quota or 0) or crawl.maxPages
  return math.max(0, limit - (counts.fetched or 0) - (counts.active or 0))
end

local function setState(state)
  crawl.state = state
  call('HSET', key.crawl, 'state', state)
  call('HDEL', key.crawl, 'endedBy', 'fault', 'sweptAt')
  call('PUBLISH', key.news, state)
end

local isReopened = false
local function reopen()
  if isHome and crawl.state == 'finished' then setState('running') end
  if not isHome and not isReopened then post({ kind = 'reopen' }) end
  isReopened = true
end

-- A new revision makes workers read the options again, and gives hosts that were given up another chance.
local function revise()
  if not isHome then return post({ kind = 'revise' }) end
  crawl.revision = call('HINCRBY', key.crawl, 'revision', 1)
  call('PUBLISH', key.news, 'revised')
end
