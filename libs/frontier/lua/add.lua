#!lua flags=allow-oom
-- Adds a chunk of a long link list ahead of its commit. The lease holds the crawl open meanwhile.
-- args: token, links
-- uses: links

if call('HEXISTS', key.leased, args.token) == 0 then return '{"verdict":"stale"}' end
addLinks(args.links, wake)
return cjson.encode({ verdict = 'added', wakeUps = unlessEmpty(wakeUps) })
