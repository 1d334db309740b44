-- A host's queue. No other script touches its keys, so the order of a host's URLs is decided here alone.
-- It has two lanes: 'render', for the entries that need a browser, and the plain one, which is nil.

local function laneKey(host, lane)
  return (lane and key.renderQueue or key.queue) .. host
end

-- The rare fields come after the fifth tab. An anchor, which a site writes, comes before it.
local function laneOf(entry)
  if not string.find(entry, '"browser":true', 1, true) then return nil end
  local rare = string.match(entry, '^' .. string.rep('[^\t]*\t', 5) .. '(.+)')
  if rare and cjson.decode(rare).browser then return 'render' end
end

local function countWaiting(host, change, lane)
  if change == 0 then return end
  if lane then count('queued:render', change) end
  count('queued', change)
  if call('ZINCRBY', key.hosts, change, host) == '0' then call('ZREM', key.hosts, host) end
end

local function laneSize(host, lane)
  return call('LLEN', laneKey(host, lane))
end

-- How many URLs could be taken now. Those whose time has not come are left out.
local function queueSize(host)
  return laneSize(host) + laneSize(host, 'render')
end

-- The lane for the host's next turn. While both have URLs and a renderer is alive, they take turns.
local function nextLane(host)
  if laneSize(host, 'render') == 0 then return nil end
  if laneSize(host) == 0 then return 'render' end
  if call('EXISTS', key.renderer) == 1 and call('HINCRBY', key.host .. host, 'laneTurns', 1) % 2 == 1 then
    return 'render'
  end
end

local function pushToLane(host, lane, entries, priority, at)
  if at then
    for _, entry in ipairs(entries) do call('ZADD', key.later, at, host .. '\t' .. entry) end
  elseif priority == 'urgent' then
    local reversed = {}
    for place = #entries, 1, -1 do reversed[#reversed + 1] = entries[place] end
    callWithAll('LPUSH', laneKey(host, lane), reversed)
  else
    callWithAll('RPUSH', laneKey(host, lane), entries)
  end
  countWaiting(host, #entries, lane)
end

-- `priority` is 'urgent', for the head of the queue, or 'normal'. With a time, the entries join the queue only then.
local function push(host, entries, priority, at)
  local plain, forBrowser = {}, {}
  for _, entry in ipairs(entries) do table.insert(laneOf(entry) and forBrowser or plain, entry) end
  pushToLane(host, nil, plain, priority, at)
  pushToLane(host, 'render', forBrowser, priority, at)
end

local function peek(host, most, lane)
  return call('LRANGE', laneKey(host, lane), 0, most - 1)
end

-- Removes the first `size` of what `peek` has just shown.
local function take(host, size, lane)
  call('LTRIM', laneKey(host, lane), size, -1)
  countWaiting(host, -size, lane)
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
    call('RPUSH', laneKey(host, laneOf(entry)), entry)
    hosts[#hosts + 1] = host
  end
  return hosts
end

local function moveRandomEntryToHead(host)
  local queue, size = laneKey(host), laneSize(host)
  if size < 2 then return end
  local head, other = call('LINDEX', queue, 0), math.random(size) - 1
  call('LSET', queue, 0, call('LINDEX', queue, other))
  call('LSET', queue, other, head)
end
