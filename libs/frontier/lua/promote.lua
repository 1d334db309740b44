#!lua
-- Queues URLs that were only link-checked once more, as pages, and reopens a finished crawl. Each is queued once,
-- since its `marker` joins the seen set. A failure that has left the failed set is on its way again, and is passed over.
-- args: pages {{url, host, entry, marker, seed, hasFailed, counters (what the check added to)}}
-- uses: slots, seen, budgets

local queued = {}
for _, page in ipairs(args.pages) do
  if admit(page.marker) and (not page.hasFailed or call('HDEL', key.failed, page.url) == 1) then
    for _, name in ipairs(page.counters) do count(name, -1) end
    queueAgain(page.host, page.entry, page.seed)
    queued[#queued + 1] = page.url
  end
end
saveSets()
if #queued > 0 then reopen() end
return cjson.encode({ queued = unlessEmpty(queued) })
