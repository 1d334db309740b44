#!lua
-- Queues URLs that were skipped as traps, each once, and reopens a finished crawl.
-- args: urls {{host, group, marker, seed, entry}}
-- uses: traps

for _, url in ipairs(args.urls) do overrule(url) end
saveSets()
return '{}'
