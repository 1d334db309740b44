#!lua flags=allow-oom
-- Keeps the queues or the failures from being spilled for the length of a lease, while a process goes through them.
-- args: what, holder
-- uses: crawl

local holds = key.holds .. args.what
call('ZADD', holds, now + LEASE_MS, args.holder)
call('PEXPIRE', holds, LEASE_MS)
return '{}'
