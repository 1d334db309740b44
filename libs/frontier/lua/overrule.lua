#!lua
-- Queues URLs that were skipped as traps, each once, and reopens a finished crawl.
-- args: urls {{host, group, marker, seed, entry}}
-- uses: traps

for _, url in ipairs(args.urls) do
  local evidence = evidenceOf(url.host, url.group)
  if freeFromTrap(url.host, evidence, url) then
    if evidence then call('HSET', key.traps .. url.host, url.group, cjson.encode(evidence)) end
    reopen()
  end
end
saveSets()
return '{}'
