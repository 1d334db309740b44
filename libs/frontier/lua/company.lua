#!lua flags=allow-oom
-- Lists a crawl as running on this Redis for the length of a lease, and names all that are. KEYS[1] is that list.
-- args: name

call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
call('ZADD', KEYS[1], now + LEASE_MS, args.name)
call('PEXPIRE', KEYS[1], LEASE_MS)
return cjson.encode({ names = call('ZRANGE', KEYS[1], 0, -1) })
