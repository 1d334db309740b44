#!lua
-- Queues URLs that are due for another visit, past the seen set. Tickets rise, and the partition keeps the last that it
-- took, so it takes none twice. It takes none at all if it has lost tickets that the caller believes it to have.
-- args: after, upTo, restMs, urls {{ticket, host, entry, failure? {name, counters, seed?}}}
-- uses: slots, budgets

local taken = tonumber(call('HGET', key.crawl, 'revisitTicket') or 0)
if taken < args.after then return '{}' end

local hosts = {}
for _, url in ipairs(args.urls) do
  if url.ticket > taken then
    if not hosts[url.host] then endGivingUp(url.host, args.restMs) end
    hosts[url.host] = true
    if not url.failure then
      push(url.host, { url.entry }, 'normal')
    elseif call('HDEL', key.failed, url.failure.name) == 1 then
      for _, name in ipairs(url.failure.counters) do count(name, -1) end
      queueAgain(url.host, url.entry, url.failure.seed)
    end
  end
end
for host in pairs(hosts) do startIdleSlots(host, queueSize(host), park) end
call('HSET', key.crawl, 'revisitTicket', math.max(taken, args.upTo))
return '{}'
