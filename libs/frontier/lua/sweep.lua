#!lua flags=allow-oom
-- Takes back what dead workers held, wakes the hosts whose wake-up was lost, and alone decides that a crawl is
-- finished. Any process may run it at any time.
-- Of several partitions, each says how it stands, and home finishes the crawl on the `totals` that sweeper.ts brings.
-- args: process, isAsleep, wantsRound?, totals? {queued, fetched}, agreedAt? (home's mark in two agreeing rounds)
-- uses: slots, leases, suspects, standing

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
  passSeatOn(token)
  giveBack(lease.host, entries)
  call('SADD', key.void, token)
  restAfterLostLease(lease)
  release(lease.host, lease.slot)
end

local function expelTheDead()
  for _, process in ipairs(upTo(CHUNK, key.alive, '-inf', now)) do
    local isBlameless = call('ZSCORE', key.alive, process) == '0'
    local tokens = {}
    for _, token in ipairs(call('ZRANGE', key.leases, 0, -1)) do
      if isOfWorker(token, process) then tokens[#tokens + 1] = token end
    end
    local isStruck = isBlameless and {} or tokensToStrike(tokens)
    for _, token in ipairs(tokens) do takeBack(token, isStruck[token] and '!' or '') end
    call('ZREM', key.alive, process)
    call('HDEL', key.processes, process)
    if isHome then call('SADD', key.dead, process) end
  end
  for _, token in ipairs(upTo(CHUNK, key.leases, '-inf', now)) do takeBack(token, '!') end
end

local function queueRetries()
  local hosts = queueDueEntries(CHUNK)
  more = more or #hosts == CHUNK
  for _, host in ipairs(hosts) do
    call('HDEL', key.host .. host, 'waitsFor')
    startIdleSlots(host, queueSize(host), wake)
  end
end

local function wakeAll(members)
  for _, member in ipairs(members) do wake(slotNamed(member)) end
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

-- A renderer's wake-up is lost if none waits. With no renderer alive, a slot goes back to its host's plain URLs.
local function wakeOverdueRenders()
  local from, to = RENDER_BAND, RENDER_BAND + now - OVERDUE_MS
  if call('LLEN', key.rendersWaiting) == 0 then return wakeAll(upTo(CHUNK, key.due, from, to)) end
  if call('EXISTS', key.renderer) == 1 then return end
  local skipped = math.random(0, math.max(0, call('ZCOUNT', key.due, from, to) - CHUNK))
  for _, member in ipairs(call('ZRANGE', key.due, from, to, 'BYSCORE', 'LIMIT', skipped, CHUNK)) do
    local host, slot = slotNamed(member)
    if laneSize(host) > 0 then wake(host, slot) end
  end
end

-- A long span with no sweep means that nothing ran, so it hardly counts towards --max-time.
local function countTime()
  local wasUp, passed = timeIsUp(), now - (call('HGET', key.crawl, 'sweptAt') or now)
  crawl.elapsedMs = crawl.elapsedMs + math.max(0, math.min(passed, 2000))
  call('HSET', key.crawl, 'elapsedMs', crawl.elapsedMs, 'sweptAt', now)
  if timeIsUp() and not wasUp then call('PUBLISH', key.news, 'time is up') end
end

local function endedBy()
  if not isIdle() or (crawl.partitions and not args.totals) then return nil end
  if crawl.recrawls then return timeIsUp() and 'max-time' or nil end
  local counts = args.totals or fieldsOf(key.counts, 'queued', 'fetched')
  if tonumber(counts.queued or 0) == 0 then return 'complete' end
  if crawl.maxPages and tonumber(counts.fetched or 0) >= crawl.maxPages then return 'max-pages' end
  if timeIsUp() then return 'max-time' end
end

-- One process at a time writes the void list and mends the files. Another takes over if it dies, or takes too long.
local function isMender()
  if call('EXISTS', key.void, key.dead) == 0 then return false end
  local claim = fieldsOf(key.crawl, 'mender', 'mendingUntil')
  if tonumber(claim.mendingUntil or 0) > now and call('ZSCORE', key.alive, claim.mender) then
    return claim.mender == args.process
  end
  call('HSET', key.crawl, 'mender', args.process, 'mendingUntil', now + LEASE_MS)
  return true
end

local reply = {}
expelTheDead()
if crawl.state == 'running' then
  if isHome and crawl.ready and not args.isAsleep then countTime() end
  queueRetries()
  if room() > 0 then
    wakeOverdue()
    wakeOverdueRenders()
  end
  local reason = endedBy()
  reply.isAtEnd = reason ~= nil
  if reason and (not crawl.partitions or args.agreedAt == markOfWork()) then
    setState('finished')
    call('HSET', key.crawl, 'endedBy', reason)
  end
end
reply.state = crawl.state
reply.more = more
reply.wakeUps = unlessEmpty(wakeUps)
reply.leases = call('ZCARD', key.leases)
if crawl.partitions then reply.standing = standing() end
if crawl.partitions and args.wantsRound and not more then reply.round = claimRound() end
if not isHome or isMender() then
  reply.void = unlessEmpty(call('SMEMBERS', key.void))
  reply.dead = unlessEmpty(call('SMEMBERS', key.dead))
end
return cjson.encode(reply)
