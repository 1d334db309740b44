#!lua flags=allow-oom
-- A process's heartbeat: renews it and all its leases, and brings the news. A process that was taken for dead never
-- gets back in under the same id, so its files can be mended safely.
-- args: process, isJoining, info, tokens, revision
-- uses: crawl

if not args.isJoining and not call('ZSCORE', key.alive, args.process) then return '{"isExpelled":true}' end
call('ZADD', key.alive, now + LEASE_MS, args.process)
call('HSET', key.processes, args.process, args.info)

local lost = {}
for _, token in ipairs(args.tokens) do
  local renewed = call('ZADD', key.leases, 'XX', 'CH', now + LEASE_MS, token) == 1
  if not renewed and not call('ZSCORE', key.leases, token) then lost[#lost + 1] = token end
end
return cjson.encode({
  state = crawl.state, isTimeUp = timeIsUp(), now = now, revision = crawl.revision,
  options = args.revision ~= crawl.revision and call('HGET', key.crawl, 'options') or nil,
  lost = unlessEmpty(lost), recalled = unlessEmpty(call('SMEMBERS', key.recalled)),
})
