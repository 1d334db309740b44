#!lua flags=allow-oom
-- The seats at an address, in a crawl of several partitions: its hosts may be in any of them, so a seat is taken in a
-- call of its own, and runs out unless it is taken again. Slots that find none wait in the order of their coming.
-- args: address, and take (a token, with slot?: "host slot") or leave? (a token)
-- uses: crawl

-- A waiting slot asks again by itself after a lease's time, and this much later for each that is ahead of it.
local RECHECK_STEP_MS = 100

local seats, waiting = key.seatsAt .. args.address, key.crowdAt .. args.address
call('ZREMRANGEBYSCORE', seats, '-inf', now)
if args.leave then call('ZREM', seats, args.leave) end
local free = crawl.seats - call('ZCARD', seats)

if args.take and free <= 0 and not call('ZSCORE', seats, args.take) then
  if not args.slot then return '{}' end
  call('ZADD', waiting, 'NX', now, args.slot)
  call('PEXPIRE', waiting, 2 * (LEASE_MS + RECHECK_STEP_MS * call('ZCARD', waiting)))
  return cjson.encode({ recheckMs = LEASE_MS + RECHECK_STEP_MS * call('ZRANK', waiting, args.slot) })
end

if args.take then
  call('ZADD', seats, now + CLAIM_MS, args.take)
  call('PEXPIRE', seats, CLAIM_MS)
  if args.slot then call('ZREM', waiting, args.slot) end
  return cjson.encode({ isSeated = true, isCrowded = call('EXISTS', waiting) == 1 })
end

return cjson.encode({ next = free > 0 and call('ZPOPMIN', waiting)[1] or nil })
