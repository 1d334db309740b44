#!lua flags=allow-oom
-- Keeps the queues or the failures from being spilled for the length of a lease, while a process goes through them.
-- args: field
-- uses: crawl

call('HSET', key.spill, args.field, now + LEASE_MS)
return '{}'
