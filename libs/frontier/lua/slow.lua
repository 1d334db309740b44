#!lua flags=allow-oom
-- Slows a host for every worker at once, for a Crawl-delay or an incident, and recalls its other turns.
-- Sending it again adds nothing.
-- args: token, and crawlDelayMs or incident (an Incident, with its trouble as JSON)
-- uses: pace, leases

local lease = leaseOf(args.token)
if not lease then return '{}' end
if args.incident then backOff(lease, args.incident) else setCrawlDelay(lease.host, args.crawlDelayMs) end

for slot = 0, crawl.slots - 1 do
  local token = call('HGET', key.host .. lease.host, 'slot:' .. slot)
  if token and token ~= args.token and call('HEXISTS', key.leased, token) == 1 then
    if call('SADD', key.recalled, token) == 1 then call('PUBLISH', key.news, 'recalled ' .. token) end
  end
end
return '{}'
