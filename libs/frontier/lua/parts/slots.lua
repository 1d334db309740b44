-- A host's slots and queue. The field slot:N holds a lease's token while a turn runs, a generation while the slot is
-- due, and nothing while it is idle. While a host's queue holds a URL, its slot 0 is never idle.

-- The jobs that the caller must add, as {host, slot, generation, delayMs}.
local wakes = {}

-- Crawl-delay or back-off leaves a host one slot.
local function widthOf(host)
  if crawl.slots == 1 then return 1 end
  local slowed = call('HMGET', key.host .. host, 'crawlDelayMs', 'backOffs')
  return (slowed[1] or slowed[2]) and 1 or crawl.slots
end

-- When the slot may next ask, and after what gap. A gap that began under a longer --delay is cut to the present one.
local function dueAt(host, slot)
  local pace = call('HMGET', key.host .. host, 'clock:' .. slot, 'notBefore', 'gapMs', 'crawlDelayMs')
  local gapMs = math.min(pace[3] or 0, math.max(crawl.longestDelayMs, pace[4] or 0))
  return math.max(now, (pace[1] or 0) - (pace[3] or 0) + gapMs, pace[2] or 0), gapMs
end

-- Each wake-up starts a new generation and only that one can lease, so a slot never has two live jobs.
local function wake(host, slot)
  local generation, at = call('HINCRBY', key.crawl, 'generation', 1), dueAt(host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, generation)
  call('ZADD', key.due, at, host .. ' ' .. slot)
  wakes[#wakes + 1] = { host, slot, generation, at - now }
end

-- The slot is due with no job, until a sweep finds that the crawl has room.
local function park(host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, 'parked')
  call('ZADD', key.due, 0, host .. ' ' .. slot)
end

local function wakeIdleSlots(host, waiting, start)
  for slot = 0, math.min(waiting, widthOf(host)) - 1 do
    if call('HEXISTS', key.host .. host, 'slot:' .. slot) == 0 then start(host, slot) end
  end
end

local function release(host, slot)
  call('HDEL', key.host .. host, 'slot:' .. slot)
  wakeIdleSlots(host, call('LLEN', key.queue .. host), wake)
end

local function countWaiting(host, change)
  if change == 0 then return end
  count('queued', change)
  if call('ZINCRBY', key.hosts, change, host) == '0' then call('ZREM', key.hosts, host) end
end

local function pushBack(host, entries)
  callWithAll('RPUSH', key.queue .. host, entries)
  countWaiting(host, #entries)
end

local function pushFront(host, entries)
  local reversed = {}
  for at = #entries, 1, -1 do reversed[#reversed + 1] = entries[at] end
  callWithAll('LPUSH', key.queue .. host, reversed)
  countWaiting(host, #entries)
end
