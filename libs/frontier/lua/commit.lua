#!lua flags=allow-oom
-- Commits a turn: all of it, or nothing if the lease is gone. Sent again, it finds the lease gone and changes nothing.
-- args: token, site, returned, bounces {{host, entry}}, later {{waitMs, entry}}, failed {{url, failure}}, counts,
--   links, cookies, pace {restMs, gapMs, batch, streak, answered, healthy, troubled, responseMs, waitsFor?}
-- uses: crawl, slots, leases, seats, sets, seen, budgets, links

local lease = leaseOf(args.token)
if not lease then return '{"verdict":"stale"}' end
local host, hostKey, pace = lease.host, key.host .. lease.host, args.pace
endLease(args.token, lease)
leaveSeat(args.token)

pushFront(host, args.returned)
for _, retry in ipairs(args.later) do call('ZADD', key.later, now + retry[1], host .. '\t' .. retry[2]) end
countWaiting(host, #args.later)
for _, failure in ipairs(args.failed) do call('HSET', key.failed, failure[1], failure[2]) end
for name, change in pairs(args.counts) do count(name, change) end
for field, cookie in pairs(args.cookies) do
  if cookie == cjson.null then call('HDEL', key.cookies .. args.site, field)
  else call('HSET', key.cookies .. args.site, field, cookie) end
end

-- One more millisecond, since `now` is rounded down.
call('HSET', hostKey, 'clock:' .. lease.slot, now + pace.restMs + (pace.restMs > 0 and 1 or 0),
  'gapMs', pace.gapMs, 'batch', pace.batch, 'streak', pace.streak)
if pace.answered then call('HSET', hostKey, 'answered', 1, 'responseMs', pace.responseMs) end
if pace.waitsFor then call('HSET', hostKey, 'waitsFor', pace.waitsFor) end
-- Only a turn that began after the last incident shows that the host is well again.
if pace.healthy and lease.leasedAt / 1000 > tonumber(call('HGET', hostKey, 'incidentAt') or 0) then
  call('HDEL', hostKey, 'backOffs', 'failingMs', 'trouble', 'incidentAt')
end

-- A host in trouble is next asked for a URL from anywhere in its queue, so that one broken section of a site does not
-- pass for a dead host.
local waiting = pace.troubled and call('LLEN', key.queue .. host) or 0
if waiting > 1 then
  local queue, other = key.queue .. host, math.random(waiting) - 1
  local first = call('LINDEX', queue, 0)
  call('LSET', queue, 0, call('LINDEX', queue, other))
  call('LSET', queue, other, first)
end

addLinks(args.links, wake)
for _, bounce in ipairs(args.bounces) do
  pushFront(bounce[1], { bounce[2] })
  wakeIdleSlots(bounce[1], 1, wake)
end
release(host, lease.slot)
return cjson.encode({ verdict = 'committed', wakes = listed(wakes) })
