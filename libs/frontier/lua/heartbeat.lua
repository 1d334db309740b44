#!lua flags=allow-oom
-- A process's heartbeat: renews it and all its leases, and brings the news. A process that was taken for dead never
-- gets back in under the same id, so its files can be mended safely.
-- args: process, isJoining, info, tokens, revision
-- uses: leases

if not args.isJoining and not call('ZSCORE', key.alive, args.process) then return '{"isExpelled":true}' end
call('ZADD', key.alive, now + LEASE_MS, args.process)
call('HSET', key.processes, args.process, args.info)

return cjson.encode({
  state = crawl.state, isTimeUp = timeIsUp(), now = now, revision = crawl.revision,
  options = args.revision ~= crawl.revision and call('HGET', key.crawl, 'options') or nil,
  lost = renewLeases(args.tokens), recalled = unlessEmpty(call('SMEMBERS', key.recalled)),
})
