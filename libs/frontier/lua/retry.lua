#!lua
-- Queues failed URLs again, and reopens a finished crawl. A URL that has left the failed set is passed over.
-- args: failures {{name, host, entry, counters, seed?}}
-- uses: slots, budgets

local queued = 0
for _, failure in ipairs(args.failures) do
  if call('HDEL', key.failed, failure.name) == 1 then
    for _, name in ipairs(failure.counters) do count(name, -1) end
    queueAgain(failure.host, failure.entry, failure.seed)
    queued = queued + 1
  end
end
if queued > 0 then reopen() end
return cjson.encode({ queued = queued })
