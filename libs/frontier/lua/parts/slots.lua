-- A host's slots. The field slot:N holds a lease's token while a turn runs, a generation while the slot is due, and
-- nothing while it is idle. While a host's queue holds a URL, its slot 0 is never idle.
-- uses: pace, queue

-- The jobs that the caller must add.
local wakeUps = {}

-- In the due set, a slot that waits for a renderer has this added to its time. Each queue's backlog is judged apart.
local RENDER_BAND = 1e13

-- Each wake-up starts a new generation and only that one can lease, so a slot never has two live jobs.
local function wake(host, slot)
  local generation = call('HINCRBY', key.crawl, 'generation', 1)
  local at = dueAt(host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, generation)
  local lane = nextLane(host)
  call('ZADD', key.due, lane and RENDER_BAND + at or at, host .. ' ' .. slot)
  local wakeUp = { host = host, slot = slot, generation = generation, lane = lane, delayMs = at - now }
  if crawl.partitions then wakeUp.address = fieldsOf(key.host .. host, 'address').address end
  wakeUps[#wakeUps + 1] = wakeUp
end

-- The slot is due with no job, until a sweep finds that the crawl has room.
local function park(host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, 'parked')
  call('ZADD', key.due, 0, host .. ' ' .. slot)
end

-- The host and the slot that a member of the due set or of a crowd names.
local function slotNamed(member)
  local host, slot = string.match(member, '^(%S+) (%d+)')
  return host, tonumber(slot)
end

-- `start` is `wake` or `park`.
local function startIdleSlots(host, waiting, start)
  for slot = 0, math.min(waiting, slotsOf(host)) - 1 do
    if call('HEXISTS', key.host .. host, 'slot:' .. slot) == 0 then start(host, slot) end
  end
end

local function release(host, slot)
  call('HDEL', key.host .. host, 'slot:' .. slot)
  local waiting = queueSize(host)
  if waiting == 0 then call('ZADD', key.cold, now, host) end
  startIdleSlots(host, waiting, wake)
end

-- A slot that finds no seat waits in its address's crowd, with no job, and is woken when a seat comes free.
local function joinCrowd(address, host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, 'crowded')
  call('RPUSH', key.crowd .. address, host .. ' ' .. slot)
  call('SADD', key.crowded, address)
end

local function wakeCrowd(address, most)
  for _ = 1, most do
    local member = call('LPOP', key.crowd .. address)
    if not member then return call('SREM', key.crowded, address) end
    wake(slotNamed(member))
  end
end

local function passSeatOn(token)
  local address = leaveSeat(token)
  if address then wakeCrowd(address, 1) end
end
