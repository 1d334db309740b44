#!lua
-- Makes a crawl's state unless the name is taken, and returns the id that holds the name. The crawl starts stopped.
-- args: format, partitions? (their number, if several), and partition (this one's number, past home) or prefixes

if call('EXISTS', key.crawl) == 0 then
  call('HSET', key.crawl, 'id', id, 'format', args.format, 'state', 'stopped', 'revision', 0, 'slots', 1,
    'seats', 1, 'elapsedMs', 0, 'createdAt', now, 'options', '{}')
  if args.partitions then call('HSET', key.crawl, 'partitions', args.partitions) end
  if args.partition then call('HSET', key.crawl, 'partition', args.partition) end
  callWithAll('RPUSH', key.partitions, args.prefixes or {})
end
return cjson.encode({ id = call('HGET', key.crawl, 'id') })
