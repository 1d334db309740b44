-- A host's queue. No other script touches its keys, so the order of a host's URLs is decided here alone.

local function countWaiting(host, change)
  if change == 0 then return end
  count('queued', change)
  if call('ZINCRBY', key.hosts, change, host) == '0' then call('ZREM', key.hosts, host) end
end

-- How many URLs could be taken now. Those whose time has not come are left out.
local function queueSize(host)
  return call('LLEN', key.queue .. host)
end

-- `priority` is 'urgent', for the head of the queue, or 'normal'. With a time, the entries join the queue only then.
local function push(host, entries, priority, at)
  if at then
    for _, entry in ipairs(entries) do call('ZADD', key.later, at, host .. '\t' .. entry) end
  elseif priority == 'urgent' then
    local reversed = {}
    for place = #entries, 1, -1 do reversed[#reversed + 1] = entries[place] end
    callWithAll('LPUSH', key.queue .. host, reversed)
  else
    callWithAll('RPUSH', key.queue .. host, entries)
  end
  countWaiting(host, #entries)
end

local function peek(host, most)
  return call('LRANGE', key.queue .. host, 0, most - 1)
end

-- Removes the first `size` of what `peek` has just shown.
local function take(host, size)
  call('LTRIM', key.queue .. host, size, -1)
  countWaiting(host, -size)
end

-- Entries that were taken and not visited keep their place.
local function giveBack(host, entries)
  push(host, entries, 'urgent')
end

-- Lets in up to `most` entries whose time has come, and returns their hosts, one for each entry.
local function queueDueEntries(most)
  local hosts = {}
  for _, member in ipairs(call('ZRANGE', key.later, '-inf', now, 'BYSCORE', 'LIMIT', 0, most)) do
    local host, entry = string.match(member, '^([^\t]+)\t(.*)')
    call('ZREM', key.later, member)
    call('RPUSH', key.queue .. host, entry)
    hosts[#hosts + 1] = host
  end
  return hosts
end

local function moveRandomEntryToHead(host)
  local queue, size = key.queue .. host, queueSize(host)
  if size < 2 then return end
  local head, other = call('LINDEX', queue, 0), math.random(size) - 1
  call('LSET', queue, 0, call('LINDEX', queue, other))
  call('LSET', queue, other, head)
end
