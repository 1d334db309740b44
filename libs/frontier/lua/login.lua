#!lua flags=allow-oom
-- Gives the cluster's session, or lets one lease log in; with `session` or `trouble`, stores how that went.
-- Sessions are numbered, so that many reports of one dead session make one login. A claim lasts as long as its lease.
-- A login that is given up stops the crawl in the same instant, so no other worker tries the same password.
-- args: token, and one of: stale (with claim?, ended?) | session (with number) | trouble (with tries, waitMs)
-- uses: leases

local held = fieldsOf(key.login, 'number', 'session', 'claim', 'failures', 'notBefore')
local number, claim = tonumber(held.number) or 0, held.claim

if args.session then
  if claim == args.token then
    call('DEL', key.login)
    call('HSET', key.login, 'number', args.number, 'session', args.session)
  end
  return '{}'
end

if args.trouble then
  if claim ~= args.token then return '{}' end
  local failures = (tonumber(held.failures) or 0) + 1
  call('HDEL', key.login, 'claim', 'failures', 'notBefore')
  if failures < args.tries then
    call('HSET', key.login, 'failures', failures, 'notBefore', now + args.waitMs * 2 ^ math.min(failures - 1, 5))
  elseif crawl.state == 'running' or crawl.state == 'paused' then
    setState('stopped')
    call('HSET', key.crawl, 'fault', args.trouble)
  end
  return '{}'
end

local function wait(ms) return cjson.encode({ verdict = 'wait', ms = ms }) end

if claim and claim ~= args.token and isOut(claim) then return cjson.encode({ verdict = 'wait', ms = 0, holder = claim }) end
if number > args.stale then return cjson.encode({ verdict = 'newer', number = number, session = held.session }) end
if not args.claim then return '{"verdict":"same"}' end
if crawl.state ~= 'running' or not isOut(args.token) then return wait(0) end
if (tonumber(held.notBefore) or 0) > now then return wait(held.notBefore - now) end
call('HSET', key.login, 'claim', args.token)
return '{"verdict":"claimed"}'
