#!lua flags=allow-oom
-- Notes the address that a lease's host has turned out to have, and seats the turn there if there is room.
-- In a crawl of several partitions, seats.lua does the seating.
-- args: token, address
-- uses: slots, leases

local lease = leaseOf(args.token)
if not lease then return '{"seated":false}' end
if call('HGET', key.seated, args.token) == args.address then return '{"seated":true}' end
passSeatOn(args.token)
call('HSET', key.host .. lease.host, 'address', args.address)
if crawl.partitions then return '{"seated":true}' end
local seated = freeSeats(args.address) > 0
if seated then takeSeat(args.token, args.address) end
return cjson.encode({ seated = seated, wakeUps = unlessEmpty(wakeUps) })
