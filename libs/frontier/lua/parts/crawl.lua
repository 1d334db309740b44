-- The crawl's state. Nothing runs against a crawl that was deleted or started afresh.
local stored = call('HMGET', key.crawl, 'id', 'state', 'revision', 'slots', 'maxPages', 'maxTimeMs', 'elapsedMs',
  'ready', 'seats', 'perSeed', 'longestDelayMs')
if stored[1] ~= id then return '"gone"' end
local crawl = {
  state = stored[2],
  revision = tonumber(stored[3]),
  slots = tonumber(stored[4]),
  maxPages = tonumber(stored[5]),
  maxTimeMs = tonumber(stored[6]),
  elapsedMs = tonumber(stored[7]),
  ready = stored[8],
  seats = tonumber(stored[9]),
  perSeed = tonumber(stored[10]),
  longestDelayMs = tonumber(stored[11]) or 0,
}

local function timeIsUp()
  return crawl.maxTimeMs ~= nil and crawl.elapsedMs >= crawl.maxTimeMs
end

-- How many more URLs may be leased. Leased ones are reserved against the page limit until they commit.
local function room()
  if crawl.state ~= 'running' or not crawl.ready or args.asleep or timeIsUp() then return 0 end
  if not crawl.maxPages then return math.huge end
  local counts = call('HMGET', key.counts, 'fetched', 'active')
  return math.max(0, crawl.maxPages - (counts[1] or 0) - (counts[2] or 0))
end

local function setState(state)
  crawl.state = state
  call('HSET', key.crawl, 'state', state)
  call('HDEL', key.crawl, 'endedBy', 'fault', 'sweptAt')
  call('PUBLISH', key.news, state)
end

-- A new revision makes workers read the options again, and gives hosts that were given up another chance.
local function revise()
  crawl.revision = call('HINCRBY', key.crawl, 'revision', 1)
  call('PUBLISH', key.news, 'revised')
end
