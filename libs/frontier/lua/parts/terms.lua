-- The options that scripts enforce. steering.ts lists them.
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

-- Returns the hosts that were not blocked before.
local function applyTerms(terms)
  if terms.maxPages ~= crawl.maxPages then call('HDEL', key.crawl, 'quota', 'isFull') end
  local newlyBlocked = setBlocked(terms.blocked)
  call('HSET', key.crawl, 'slots', terms.slots, 'seats', terms.seats, 'delayMs', terms.delayMs,
    'longestDelayMs', terms.longestDelayMs)
  -- Slots that sleep out a longer delay are woken anew by the next sweep.
  if terms.longestDelayMs < crawl.longestDelayMs then
    for _, member in ipairs(call('ZRANGE', key.due, now + terms.longestDelayMs, '+inf', 'BYSCORE')) do
      park(slotNamed(member))
    end
  end
  for _, limit in ipairs({ 'maxPages', 'maxTimeMs', 'perSeed', 'prefers', 'queueMemory', 'recrawls' }) do
    if terms[limit] then call('HSET', key.crawl, limit, terms[limit]) else call('HDEL', key.crawl, limit) end
  end
  return newlyBlocked
end
