#!lua
-- Queues failed URLs again, and reopens a finished crawl. A URL that has left the failed set is passed over.
-- args: failures {{url, host, entry, counters}}
-- uses: crawl, slots

local queued = 0
for _, failure in ipairs(args.failures) do
  if call('HDEL', key.failed, failure.url) == 1 then
    for _, name in ipairs(failure.counters) do count(name, -1) end
    pushBack(failure.host, { failure.entry })
    wakeIdleSlots(failure.host, 1, park)
    queued = queued + 1
  end
end
if queued > 0 and crawl.state == 'finished' then setState('running') end
return cjson.encode({ queued = queued })
