#!lua flags=allow-oom
-- Commits a turn: all of it, or nothing if the lease is gone. Sent again, it finds the lease gone and changes nothing.
-- args: token, site, returned, refetched {{host, entry, isElsewhere}},
--   deferred {{entry, waitMs, reason}}, failed {{name, failure}},
--   postponed, dropped {{key, reason}}, traps {changes, marks}, counts, links, cookies, pace (a PaceReport)
-- uses: slots, leases, links, traps

local lease = leaseOf(args.token)
if not lease then return '{"verdict":"stale"}' end
local host = lease.host
endLease(args.token, lease)
passSeatOn(args.token)
local hasPassedSeat = #wakeUps > 0

giveBack(host, args.returned)
for _, retry in ipairs(args.deferred) do
  push(host, { retry.entry }, 'normal', now + retry.waitMs)
  call('HSET', key.host .. host, 'waitsFor', retry.reason)
end
for _, failed in ipairs(args.failed) do call('HSET', key.failed, failed.name, failed.failure) end
for name, change in pairs(args.counts) do count(name, change) end
for field, cookie in pairs(args.cookies) do
  if cookie == cjson.null then
    call('HDEL', key.cookies .. args.site, field)
  else
    call('HSET', key.cookies .. args.site, field, cookie)
  end
end

restAfterTurn(lease, args.pace)
-- A host in trouble is next asked for a URL from anywhere in its queue, so that one broken section of a site does not
-- pass for a dead host.
if args.pace.hadIncident then moveRandomEntryToHead(host) end

for _, dropped in ipairs(args.dropped) do drop(dropped.key, dropped.reason) end
addLinks(args.links, wake)
push(host, args.postponed, 'normal')
for _, change in ipairs(args.traps.changes) do mergeEvidence(host, change) end
keepMarks(args.traps.marks)
-- These are in the seen set already, and are fetched once more.
for _, link in ipairs(args.refetched) do
  if link.isElsewhere then
    post({ kind = 'refetch', host = link.host, entry = link.entry })
  else
    push(link.host, { link.entry }, 'urgent')
    startIdleSlots(link.host, 1, wake)
  end
end
release(host, lease.slot)
return cjson.encode({
  verdict = 'committed', hasPosted = hasPosted, hasPassedSeat = hasPassedSeat, wakeUps = unlessEmpty(wakeUps),
})
