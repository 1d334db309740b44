#!lua flags=allow-oom
-- Changes the options, the state, or both. Seed files that are not in yet hold the crawl open from the same instant.
-- args: options? (with slots, seats, delayMs, longestDelayMs, blocked, maxPages?, maxTimeMs?, perSeed?, prefers?,
--   queueMemory?), revise?, seedFiles?, state? (with from: the states that it may leave), fault?
-- uses: slots

-- Returns the hosts that were not blocked before. Their slots stop waiting for their clocks.
local function setBlocked(hosts)
  local before, added = {}, {}
  for _, host in ipairs(call('SMEMBERS', key.blocked)) do
    before[host] = true
    call('HDEL', key.host .. host, 'blocked')
  end
  call('DEL', key.blocked)
  callWithAll('SADD', key.blocked, hosts)
  for _, host in ipairs(hosts) do
    call('HSET', key.host .. host, 'blocked', 1)
    if not before[host] then added[#added + 1] = host end
    if call('ZSCORE', key.due, host .. ' 0') then park(host, 0) end
  end
  return added
end

local was, newlyBlocked = crawl.state, {}
if args.options then
  newlyBlocked = setBlocked(args.blocked)
  call('HSET', key.crawl, 'options', args.options, 'slots', args.slots, 'seats', args.seats, 'delayMs', args.delayMs,
    'longestDelayMs', args.longestDelayMs)
  -- Slots that sleep out a longer delay are woken anew by the next sweep.
  if args.longestDelayMs < crawl.longestDelayMs then
    for _, member in ipairs(call('ZRANGE', key.due, now + args.longestDelayMs, '+inf', 'BYSCORE')) do
      park(slotNamed(member))
    end
  end
  for _, limit in ipairs({ 'maxPages', 'maxTimeMs', 'perSeed', 'prefers', 'queueMemory' }) do
    if args[limit] then call('HSET', key.crawl, limit, args[limit]) else call('HDEL', key.crawl, limit) end
  end
end
if args.options or args.revise then revise() end
for _, file in ipairs(args.seedFiles or {}) do
  if call('SISMEMBER', key.seeded, file) == 0 then call('SADD', key.seeding, file) end
end
-- A crawl that is resumed with new seeds goes on only once its scope is whole.
if args.seedFiles and args.state and was ~= 'running' and call('EXISTS', key.seeding) == 1 then
  call('HDEL', key.crawl, 'ready')
end
for _, state in ipairs(args.from or {}) do
  if state == was then
    setState(args.state)
    if args.fault then call('HSET', key.crawl, 'fault', args.fault) end
  end
end
return cjson.encode({
  was = was,
  state = crawl.state,
  seeding = unlessEmpty(call('SMEMBERS', key.seeding)),
  newlyBlocked = unlessEmpty(newlyBlocked),
})
