-- How much of the frontier may stay in Redis: --queue-memory, or less while Redis is nearly full.
-- uses: crawl, queue

local DEFAULT_BYTES = 1e9
-- What Redis spends on a host, on a failure, and on an entry when there is none to measure.
local HOST_BYTES, FAILURE_BYTES, ENTRY_BYTES = 1000, 400, 120
local LEAST_HOSTS, LEAST_COLD_HOSTS, LEAST_FAILURES = 100, 1000, 100
local LEAST_HEAD_BYTES, MOST_HEAD_BYTES = 500, 256000
-- Shares of maxmemory: where the queues begin to give way, and what they keep even so.
local HIGH_WATER, LEAST_SHARE = 0.8, 0.02
local LEAST_BYTES = 64000

local function serverMemory()
  local info = call('INFO', 'memory')
  local function field(name) return tonumber(string.match(info, '\n' .. name .. ':(%d+)') or 0) end
  return field('used_memory') - field('mem_not_counted_for_evict'), field('maxmemory')
end

-- Measured at the ends of the longest queue, of some others and of the backlog, so that no push has to count bytes.
local function meanEntryBytes()
  local lists, hosts = { key.backlog }, call('ZRANDMEMBER', key.hosts, 8)
  hosts[#hosts + 1] = call('ZRANGE', key.hosts, -1, -1)[1]
  for _, host in ipairs(hosts) do lists[#lists + 1] = laneKey(host, laneSize(host) == 0 and 'render' or nil) end
  local bytes, entries = 0, 0
  for _, list in ipairs(lists) do
    local weight = call('LLEN', list)
    for _, line in ipairs(call('LRANGE', list, -16, -1)) do
      if not isRun(line) then bytes, entries = bytes + weight * (#line + 4), entries + weight end
    end
  end
  return entries > 0 and bytes / entries or ENTRY_BYTES
end

-- `takenBytes` is what the queues and their hosts take now.
local function allowedBytes(takenBytes)
  local used, most = serverMemory()
  local terms = fieldsOf(key.crawl, 'queueMemory', 'partitions')
  local partitions = tonumber(terms.partitions or 1)
  local given = (tonumber(terms.queueMemory) or (most > 0 and most / 2 or DEFAULT_BYTES)) / partitions
  if most == 0 then return given end
  local free = (HIGH_WATER * most - used) / partitions
  return math.min(given, math.max(takenBytes + free, LEAST_SHARE * most / partitions, LEAST_BYTES))
end

-- Hosts get up to a quarter of the bytes, and entries the rest. Failures and cold hosts each get an eighth on top.
local function allowanceNow()
  local counts, hosts = fieldsOf(key.counts, 'queued', 'spilled'), call('ZCARD', key.hosts)
  local entries = (counts.queued or 0) - (counts.spilled or 0) - call('ZCARD', key.later)
  local entryBytes = meanEntryBytes()
  local bytes = allowedBytes(entries * entryBytes + hosts * HOST_BYTES)
  local forEntries = bytes - math.min(hosts * HOST_BYTES, bytes / 4)
  local headBytes = math.min(math.max(forEntries / 2 / (hosts + 1), LEAST_HEAD_BYTES), MOST_HEAD_BYTES)
  return {
    isExceeded = entries * entryBytes > forEntries,
    hasSpilled = tonumber(counts.spilled or 0) > 0,
    headBytes = math.floor(headBytes),
    headEntries = math.ceil(headBytes / entryBytes),
    hosts = math.max(LEAST_HOSTS, math.floor(bytes / 4 / HOST_BYTES)),
    coldHosts = math.max(LEAST_COLD_HOSTS, math.floor(bytes / 8 / HOST_BYTES)),
    failures = math.max(LEAST_FAILURES, math.floor(bytes / 8 / FAILURE_BYTES)),
  }
end
