-- The crawl's state. Nothing runs against a crawl that was deleted or started afresh.
local crawl = fieldsOf(key.crawl, 'id', 'state', 'ready', 'revision', 'slots', 'seats', 'maxPages', 'maxTimeMs',
  'elapsedMs', 'perSeed', 'prefers', 'longestDelayMs', 'sharedSince', 'sharedUntil', 'maxHosts')
if crawl.id ~= id then return '"gone"' end
for _, name in ipairs({ 'revision', 'slots', 'seats', 'maxPages', 'maxTimeMs', 'elapsedMs', 'perSeed', 'maxHosts' }) do
  crawl[name] = tonumber(crawl[name])
end
crawl.longestDelayMs = tonumber(crawl.longestDelayMs or 0)

local function timeIsUp()
  return crawl.maxTimeMs ~= nil and crawl.elapsedMs >= crawl.maxTimeMs
end

-- How many more URLs may be leased. Leased ones are reserved against the page limit until they commit.
local function room()
  if crawl.state ~= 'running' or not crawl.ready or args.isAsleep or timeIsUp() then return 0 end
  if not crawl.maxPages then return math.huge end
  local counts = fieldsOf(key.counts, 'fetched', 'active')
  return math.max(0, crawl.maxPages - (counts.fetched or 0) - (counts.active or 0))
end

local function setState(state)
  crawl.state = state
  call('HSET', key.crawl, 'state', state)
  call('HDEL', key.crawl, 'endedBy', 'fault', 'sweptAt')
  call('PUBLISH', key.news, state)
end

local function reopen()
  if crawl.state == 'finished' then setState('running') end
end

-- A new revision makes workers read the options again, and gives hosts that were given up another chance.
local function revise()
  crawl.revision = call('HINCRBY', key.crawl, 'revision', 1)
  call('PUBLISH', key.news, 'revised')
end
