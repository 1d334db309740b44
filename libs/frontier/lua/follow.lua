#!lua flags=allow-oom
-- Brings a partition in line with home. The caller has read `replaces` here before it read home, so an older reading
-- never overwrites a newer one.
-- args: replaces, stamp, state, revision, isReady, isTimeUp, terms? (as JSON)
-- uses: terms

if (call('HGET', key.crawl, 'follows') or '') ~= args.replaces then return '{"isOvertaken":true}' end
local newlyBlocked = {}
if args.terms and args.revision ~= crawl.revision then newlyBlocked = applyTerms(cjson.decode(args.terms)) end
local elapsedMs = args.isTimeUp and call('HGET', key.crawl, 'maxTimeMs') or 0
call('HSET', key.crawl, 'follows', args.stamp, 'state', args.state, 'revision', args.revision, 'elapsedMs', elapsedMs)
if args.isReady then call('HSET', key.crawl, 'ready', 1) else call('HDEL', key.crawl, 'ready') end
return cjson.encode({ newlyBlocked = unlessEmpty(newlyBlocked) })
