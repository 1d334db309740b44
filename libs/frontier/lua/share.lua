#!lua flags=allow-oom
-- Has a crawl's turns claim their hosts, from now on and for the length of a lease. Any crawl's worker may run it.

local stored = fieldsOf(key.crawl, 'sharedUntil', 'partitions')
if call('EXISTS', key.crawl) == 0 then return '{}' end
if tonumber(stored.sharedUntil or 0) <= now then call('HSET', key.crawl, 'sharedSince', now) end
call('HSET', key.crawl, 'sharedUntil', now + LEASE_MS)
return cjson.encode({ partitionCount = tonumber(stored.partitions) })
