#!lua
-- Makes a crawl's state unless the name is taken, and returns the id that holds the name. The crawl starts stopped.
-- args: format

if call('EXISTS', key.crawl) == 0 then
  call('HSET', key.crawl, 'id', id, 'format', args.format, 'state', 'stopped', 'revision', 0, 'slots', 1,
    'seats', 1, 'elapsedMs', 0, 'createdAt', now, 'options', '{}')
end
return cjson.encode({ id = call('HGET', key.crawl, 'id') })
