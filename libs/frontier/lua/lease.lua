#!lua
-- Leases the next batch of a due slot. Sent again with the same token, it returns the same lease.
-- Redis refuses it when out of memory, which is what pauses the crawl.
-- args: token, worker, host, slot, generation, site, isAddress, earlyMs, alone, asleep
-- uses: crawl, slots, leases, seats

-- An entry gets a "!" for each worker that died holding it. After one it is leased by itself; after two it is tried
-- with nothing else in the process; FATAL means three deaths there, and the worker fails it unfetched.
local ON_TRIAL, FATAL = 2, 5
local FIRST_BATCH, GIVEN_UP_BATCH = 16, 500

local host, slot = args.host, args.slot
local hostKey, member = key.host .. host, host .. ' ' .. slot
local state = call('HMGET', hostKey, 'slot:' .. slot, 'batch', 'givenUpIn', 'givenUp', 'crawlDelayMs', 'streak',
  'answered', 'opened', 'address')
local givenUp = tonumber(state[3]) == crawl.revision and state[4] or nil
-- A host that is an address needs seats only when it has more slots than those.
local address = state[9] or (args.isAddress and crawl.slots > crawl.seats and host) or nil
local at, gapMs = dueAt(host, slot)
local waitMs = at - now

local function verdict(word)
  return cjson.encode({ verdict = word, wakes = listed(wakes) })
end

local function leased(entries, leasedAt)
  return cjson.encode({
    verdict = 'leased', entries = entries, leasedAt = leasedAt, revision = crawl.revision, waitMs = waitMs,
    givenUp = givenUp, gapMs = gapMs, crawlDelayMs = tonumber(state[5]) or 0,
    streak = tonumber(state[6]) or 0, answered = state[7] ~= false, opened = state[8] ~= false,
    address = address, crowded = address ~= nil and call('EXISTS', key.crowd .. address) == 1,
    cookies = listed(call('HGETALL', key.cookies .. args.site)),
  })
end

if state[1] == args.token then
  local lease = leaseOf(args.token)
  return leased(lease.entries, lease.leasedAt)
end
if not call('ZSCORE', key.alive, args.worker) then return verdict('expelled') end
-- A trial waits for the process to empty, and a sweep may have started a new generation meanwhile.
local due = call('ZSCORE', key.due, member)
if not due or (tonumber(state[1]) ~= args.generation and not args.alone) then return verdict('stale') end
if tonumber(due) > tonumber(call('HGET', key.crawl, 'servedThrough') or 0) and not args.alone then
  call('HSET', key.crawl, 'servedThrough', math.min(now, due))
end

local waiting, width, allowed = call('LLEN', key.queue .. host), widthOf(host), room()
if waiting == 0 or slot >= width then
  call('ZREM', key.due, member)
  release(host, slot)
  return verdict('idle')
end
if allowed == 0 then
  park(host, slot)
  return verdict('parked')
end
if waitMs > args.earlyMs then
  wake(host, slot)
  return verdict('early')
end

if address and freeSeats(address) <= 0 then
  call('ZREM', key.due, member)
  joinCrowd(address, host, slot)
  return verdict('crowded')
end

local batch = givenUp and GIVEN_UP_BATCH or tonumber(state[2]) or FIRST_BATCH
local entries = call('LRANGE', key.queue .. host, 0, math.min(batch, allowed, math.ceil(waiting / width)) - 1)
local size = #entries
for place, entry in ipairs(entries) do
  if entry:byte() == 33 then
    size = math.max(1, place - 1)
    break
  end
end
local strikes = #string.match(entries[1], '^!*')
if strikes >= ON_TRIAL and strikes < FATAL and not args.alone then return verdict('trial') end

local text, leasedAt = table.concat(entries, '\n', 1, size), string.format('%s%06d', time[1], time[2])
call('LTRIM', key.queue .. host, size, -1)
countWaiting(host, -size)
count('active', size)
call('ZREM', key.due, member)
call('HSET', hostKey, 'slot:' .. slot, args.token)
call('HSET', key.leased, args.token, member .. ' ' .. size .. ' ' .. leasedAt .. '\n' .. text)
call('ZADD', key.leases, now + LEASE_MS, args.token)
if address then takeSeat(args.token, address) end
return leased(text, leasedAt)
