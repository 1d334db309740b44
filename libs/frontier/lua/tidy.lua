#!lua flags=allow-oom
-- Bookkeeping about processes. `left` ended cleanly. `expelled` are known to be dead, so the next sweep need not wait
-- for their leases; `isBlameless` spares their URLs a strike. `listed` tokens and `mended` writers are in the folder.
-- args: left?, expelled?, isBlameless?, listed?, mended?
-- uses: crawl

-- Only home lists the living, so the other partitions keep the dead out by name.
local BARRED_MS = 7 * 86400 * 1000

if args.left then
  call('ZREM', key.alive, args.left)
  call('HDEL', key.processes, args.left)
end
-- Both deadlines have passed. The sweep reads 0 as blameless.
for _, process in ipairs(args.expelled or {}) do
  call('ZADD', key.alive, isHome and 'XX' or 'NX', args.isBlameless and 0 or 1, process)
  if not isHome then call('SET', key.expelled .. process, 1, 'PX', BARRED_MS) end
end
callWithAll('SREM', key.void, args.listed or {})
callWithAll('SREM', key.dead, args.mended or {})
if args.mended then call('HDEL', key.crawl, 'mender', 'mendingUntil') end
return '{}'
