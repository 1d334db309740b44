#!lua flags=allow-oom
-- Adds a chunk of links ahead of their commit: of a long list, or of those for another partition than the lease's.
-- The lease holds the crawl open meanwhile.
-- args: links, token (in the lease's own partition)
-- uses: links

if crawl.state == 'finished' or (args.token and call('HEXISTS', key.leased, args.token) == 0) then
  return '{"verdict":"stale"}'
end
addLinks(args.links, wake)
return cjson.encode({ verdict = 'added', hasPosted = hasPosted, wakeUps = unlessEmpty(wakeUps) })
