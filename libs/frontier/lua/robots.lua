#!lua flags=allow-oom
-- Gives an origin's robots.txt record, or lets one lease in the cluster fetch it; with `record`, stores what it found.
-- A claim lasts as long as its lease. A stored value is "freshUntil revision record"; revision 0 outlives revisions.
-- args: token, host, origin, ended?, and to store: record, freshMs, isLasting, hasNewDelay
-- uses: pace, leases

if not isOut(args.token) then return '{"verdict":"busy"}' end

if args.record then
  local revision = args.isLasting and 0 or crawl.revision
  call('HSET', key.robots, args.origin, (now + args.freshMs) .. ' ' .. revision .. ' ' .. args.record)
  call('HDEL', key.robotsClaims, args.origin)
  if args.hasNewDelay then forgetCrawlDelay(args.host) end
  return '{"verdict":"stored"}'
end

local freshUntil, revision, record = string.match(call('HGET', key.robots, args.origin) or '', '^(%d+) (%d+) (.*)')
if revision ~= '0' and tonumber(revision) ~= crawl.revision then record = nil end
if record and tonumber(freshUntil) > now then
  return cjson.encode({ verdict = 'fresh', record = record, freshMs = freshUntil - now })
end
local claim = call('HGET', key.robotsClaims, args.origin)
if claim and claim ~= args.token and isOut(claim) then return cjson.encode({ verdict = 'busy', holder = claim }) end
call('HSET', key.robotsClaims, args.origin, args.token)
return cjson.encode({ verdict = 'claimed', record = record })
