#!lua
-- Queues failed URLs again, and reopens a finished crawl. A URL that has left the failed set is passed over.
-- So is one whose seed has all the pages that it may have.
-- args: failures {{name, host, entry, counters, seed?}}
-- uses: slots, budgets

local queued = 0
for _, failure in ipairs(args.failures) do
  local budget = crawl.perSeed and failure.seed and budgetOf(failure.seed)
  local hasRoom = not budget or budget.pages + budget.open < crawl.perSeed
  if hasRoom and call('HDEL', key.failed, failure.name) == 1 then
    if budget then saveBudget(failure.seed, { pages = budget.pages, open = budget.open + 1 }) end
    for _, name in ipairs(failure.counters) do count(name, -1) end
    push(failure.host, { failure.entry }, 'normal')
    startIdleSlots(failure.host, 1, park)
    queued = queued + 1
  end
end
if queued > 0 and crawl.state == 'finished' then setState('running') end
return cjson.encode({ queued = queued })
