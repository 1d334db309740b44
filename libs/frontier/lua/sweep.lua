#!lua flags=allow-oom
-- Takes back what dead workers held, wakes the hosts whose wake-up was lost, and alone decides that a crawl is
-- finished. Any process may run it at any time.
-- args: asleep
-- uses: crawl, slots, leases, seats

local CHUNK, OVERDUE_MS, BACKLOG, TRICKLE = 500, 2000, 5000, 10
local more = false

local function upTo(limit, target, from, to)
  local members = call('ZRANGE', target, from, to, 'BYSCORE', 'LIMIT', 0, limit)
  more = more or #members == CHUNK
  return members
end

local function takeBack(token, strike)
  local lease, entries = leaseOf(token), {}
  for entry in string.gmatch(lease.entries, '[^\n]+') do entries[#entries + 1] = strike .. entry end
  endLease(token, lease)
  leaveSeat(token)
  pushFront(lease.host, entries)
  call('SADD', key.void, token)
  -- Its last request may have only just ended, so the slot waits one more gap.
  local gaps = call('HMGET', key.host .. lease.host, 'gapMs', 'crawlDelayMs')
  local gapMs = math.max(gaps[1] or 0, gaps[2] or 0, call('HGET', key.crawl, 'delayMs') or 0)
  call('HSET', key.host .. lease.host, 'clock:' .. lease.slot, now + gapMs + 1)
  release(lease.host, lease.slot)
end

local function expelTheDead()
  for _, process in ipairs(upTo(CHUNK, key.alive, '-inf', now)) do
    local strike = call('ZSCORE', key.alive, process) == '0' and '' or '!'
    for _, token in ipairs(call('ZRANGE', key.leases, 0, -1)) do
      if token:sub(1, #process + 1) == process .. '.' then takeBack(token, strike) end
    end
    call('ZREM', key.alive, process)
    call('HDEL', key.processes, process)
    call('SADD', key.dead, process)
  end
  for _, token in ipairs(upTo(CHUNK, key.leases, '-inf', now)) do takeBack(token, '!') end
end

local function queueRetries()
  for _, member in ipairs(upTo(CHUNK, key.later, '-inf', now)) do
    local host, entry = string.match(member, '^([^\t]+)\t(.*)')
    call('ZREM', key.later, member)
    call('HDEL', key.host .. host, 'waitsFor')
    wakeIdleSlots(host, call('RPUSH', key.queue .. host, entry), wake)
  end
end

local function wakeAll(members)
  for _, member in ipairs(members) do
    local host, slot = string.match(member, '^(%S+) (%d+)')
    wake(host, tonumber(slot))
  end
end

-- Jobs are served in order, so a wake-up is lost if later ones were served, or if none waits at all.
local function wakeOverdue()
  local backlog = call('LLEN', key.turnsWaiting)
  local horizon = backlog == 0 and now or call('HGET', key.crawl, 'servedThrough') or 0
  wakeAll(upTo(CHUNK, key.due, '(0', horizon - OVERDUE_MS))
  wakeAll(upTo(backlog < BACKLOG and CHUNK or TRICKLE, key.due, 0, 0))
  -- A slot that was woken for a seat may have had no use for it.
  if backlog > 0 then return end
  for _, address in ipairs(call('SRANDMEMBER', key.crowded, 50)) do wakeCrowd(address, freeSeats(address)) end
end

-- Time with no sweep is time that nothing ran.
local function countTime()
  local wasUp, passed = timeIsUp(), now - (call('HGET', key.crawl, 'sweptAt') or now)
  crawl.elapsedMs = crawl.elapsedMs + math.max(0, math.min(passed, 2000))
  call('HSET', key.crawl, 'elapsedMs', crawl.elapsedMs, 'sweptAt', now)
  if timeIsUp() and not wasUp then call('PUBLISH', key.news, 'time is up') end
end

local function endedBy()
  if not crawl.ready or call('EXISTS', key.seeding, key.leases, key.void, key.dead) > 0 then return nil end
  local counts = call('HMGET', key.counts, 'queued', 'fetched')
  if tonumber(counts[1] or 0) == 0 then return 'complete' end
  if crawl.maxPages and tonumber(counts[2] or 0) >= crawl.maxPages then return 'max-pages' end
  if timeIsUp() then return 'max-time' end
end

expelTheDead()
if crawl.state == 'running' then
  if crawl.ready and not args.asleep then countTime() end
  queueRetries()
  if room() > 0 then wakeOverdue() end
  local reason = endedBy()
  if reason then
    setState('finished')
    call('HSET', key.crawl, 'endedBy', reason)
  end
end
return cjson.encode({
  state = crawl.state, more = more, wakes = listed(wakes), leases = call('ZCARD', key.leases),
  void = listed(call('SMEMBERS', key.void)), dead = listed(call('SMEMBERS', key.dead)),
})
