#!lua
-- Leases the next batch of a due slot. Sent again with the same token, it returns the same lease.
-- Redis refuses it when out of memory, which pauses the crawl until spilling has made room.
-- args: token, worker, host, slot, generation, lane, site, isAddress, isAlone, isAsleep, maxWaitMs?,
--   seat? {address, recheckMs?} (the answer of seats.lua, in a crawl of several partitions)
-- uses: slots, leases, suspects

local FIRST_BATCH, UNFETCHED_BATCH = 16, 500

local host, slot = args.host, args.slot
local hostKey, member = key.host .. host, host .. ' ' .. slot
local slotField, claimsField = 'slot:' .. slot, 'claims:' .. slot
local state = fieldsOf(hostKey, slotField, 'batch', 'givenUpIn', 'givenUp', 'crawlDelayMs', 'streak', 'answered',
  'opened', 'address', 'blocked', claimsField)
local givenUp = tonumber(state.givenUpIn) == crawl.revision and state.givenUp or nil
-- A host that is an address needs seats only when it has more slots than those.
local address = state.address or (args.isAddress and crawl.slots > crawl.seats and host) or nil
local sharedSince = tonumber(crawl.sharedUntil or 0) > now and tonumber(crawl.sharedSince) or nil
local at, gapMs = dueAt(host, slot)
local waitMs = at - now

local function verdict(word)
  return cjson.encode({ verdict = word, wakeUps = unlessEmpty(wakeUps) })
end

local function idle()
  call('ZREM', key.due, member)
  release(host, slot)
  return verdict('idle')
end

local function leased(entries, leasedAt)
  local cookies = unlessEmpty(call('HGETALL', key.cookies .. args.site))
  if cookies then call('PERSIST', key.cookies .. args.site) end
  return cjson.encode({
    verdict = 'leased',
    entries = entries,
    leasedAt = leasedAt,
    revision = crawl.revision,
    waitMs = waitMs,
    gapMs = gapMs,
    crawlDelayMs = tonumber(state.crawlDelayMs or 0),
    streak = tonumber(state.streak or 0),
    givenUp = givenUp,
    isFull = isFull() or nil,
    sharedForMs = sharedSince and now - sharedSince,
    hasAnswered = state.answered ~= nil,
    mayBePrivate = state.opened ~= nil,
    address = address,
    isAddressCrowded = address ~= nil and call('EXISTS', key.crowd .. address) == 1,
    traps = unlessEmpty(call('HGETALL', key.traps .. host)),
    cookies = cookies,
  })
end

if state[slotField] == args.token then
  local lease = leaseOf(args.token)
  return leased(lease.entries, lease.leasedAt)
end
if isHome and not call('ZSCORE', key.alive, args.worker) then return verdict('expelled') end
if not isHome and call('EXISTS', key.expelled .. args.worker) == 1 then return verdict('expelled') end
-- A turn that must be alone waits for its process to empty, and a sweep may have started a new generation meanwhile.
local due = call('ZSCORE', key.due, member)
if not due or (tonumber(state[slotField]) ~= args.generation and not args.isAlone) then return verdict('stale') end
local isInJobOrder = not (args.isAlone or args.lane or args.maxWaitMs)
if isInJobOrder and tonumber(due) > tonumber(call('HGET', key.crawl, 'servedThrough') or 0) then
  call('HSET', key.crawl, 'servedThrough', math.min(now, due))
end

local waiting, slots, allowed = laneSize(host, args.lane), slotsOf(host), room()
if waiting == 0 or slot >= slots then return idle() end
if allowed == 0 then
  park(host, slot)
  return verdict('parked')
end
if waitMs > (args.maxWaitMs or EARLY_MS) then
  wake(host, slot)
  return verdict('early')
end
if address and crawl.partitions then
  if not args.seat or args.seat.address ~= address then return cjson.encode({ verdict = 'needs-seat', address = address }) end
  -- The crowd is in another partition, so the slot stays due in case its call is lost.
  if args.seat.recheckMs then
    call('HSET', hostKey, slotField, 'crowded')
    call('ZADD', key.due, now + args.seat.recheckMs, member)
    return verdict('crowded')
  end
elseif address and freeSeats(address) <= 0 then
  call('ZREM', key.due, member)
  joinCrowd(address, host, slot)
  return verdict('crowded')
end

local batch = (givenUp or state.blocked) and UNFETCHED_BATCH or tonumber(state.batch) or FIRST_BATCH
local entries = peekPastSuspects(host, math.min(batch, allowed, math.ceil(waiting / slots)), args.worker, args.lane)
if #entries == 0 then return laneSize(host, args.lane) > 0 and verdict('spilled') or idle() end
local strikes = strikesOf(entries[1])
if strikes == ALONE_STRIKES and not args.isAlone then return verdict('must-be-alone') end

local size, text = #entries, table.concat(entries, '\n')
local leasedAt = string.format('%s%06d', time[1], time[2])
-- A partition may move to a server whose clock is behind, and a URL's later lease must still have the later stamp.
if crawl.partitions then
  leasedAt = string.format('%.0f', math.max(leasedAt, (call('HGET', key.crawl, 'leasedAt') or 0) + 1))
  call('HSET', key.crawl, 'leasedAt', leasedAt)
end
take(host, size, args.lane)
count('active', size)
call('ZREM', key.due, member)
call('HSET', hostKey, slotField, args.token)
call('HSET', key.leased, args.token, member .. ' ' .. size .. ' ' .. leasedAt .. '\n' .. text)
call('ZADD', key.leases, now + LEASE_MS, args.token)
noteTrial(args.token, strikes)
-- Other crawls can tell from this whether the turn makes a claim on the host.
if sharedSince and not state[claimsField] then call('HSET', hostKey, claimsField, 1) end
if state[claimsField] and not sharedSince then call('HDEL', hostKey, claimsField) end
if address and not crawl.partitions then takeSeat(args.token, address) end
return leased(text, leasedAt)
