-- Each host with a queue costs memory of its own, so only `maxHosts` have one. The entries of further hosts wait in
-- one list, as "host<tab>entry", and come in first come, first served.
-- uses: slots

local function countBacklog(change)
  count('queued', change)
  count('backlog', change)
end

local function joinBacklog(host, entries, isUrgent)
  local lines = {}
  for place, entry in ipairs(entries) do lines[isUrgent and #entries + 1 - place or place] = host .. '\t' .. entry end
  callWithAll(isUrgent and 'LPUSH' or 'RPUSH', key.backlog, lines)
  countBacklog(#entries)
  requireSpillFormat()
end

local function hasNoPlace(host)
  if not crawl.maxHosts or call('ZSCORE', key.hosts, host) then return false end
  if call('HEXISTS', key.host .. host, 'slot:0') == 1 then return false end
  return call('EXISTS', key.backlog) == 1 or call('ZCARD', key.hosts) >= crawl.maxHosts
end

-- Queues entries that have just passed the seen set. `start` is `wake`, or `park` for a feed. What a turn finds urgent,
-- such as a redirect's target, does not wait for a place.
local function enqueue(host, entries, priority, start)
  if (priority == 'normal' or start == park) and hasNoPlace(host) then return joinBacklog(host, entries) end
  push(host, entries, priority)
  startIdleSlots(host, #entries, start)
end

-- For a line that has left the backlog's list.
local function leaveBacklog(line)
  local host, entry = string.match(line, '^([^\t]+)\t(.*)')
  countBacklog(-1)
  push(host, { entry }, 'normal')
  startIdleSlots(host, queueSize(host), park)
end
