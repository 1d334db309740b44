-- A host's queue. The order of a host's URLs is decided here alone: spilling only puts runs in the place of entries.
-- It has two lanes: 'render', for the entries that need a browser, and the plain one, which is nil.
-- uses: bands, runs

-- The rare fields come after the fifth tab. An anchor, which a site writes, comes before it.
local function laneOf(entry)
  if not string.find(entry, '"browser":true', 1, true) then return nil end
  local rare = string.match(unmarked(entry), '^' .. string.rep('[^\t]*\t', 5) .. '(.+)')
  if rare and cjson.decode(rare).browser then return 'render' end
end

local function countWaiting(host, change, lane)
  if change == 0 then return end
  if lane then count('queued:render', change) end
  count('queued', change)
  if call('ZINCRBY', key.hosts, change, host) == '0' then call('ZREM', key.hosts, host) end
end

-- Of its first band, with a run counted as one, so it is 0 only if the whole lane is empty.
local function laneSize(host, lane)
  return call('LLEN', laneKey(host, lane))
end

-- How many URLs could be taken now. Later bands, and those whose time has not come, are left out.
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

-- Puts entries into their lanes and bands, in order: at the head of each, or at its end. It counts nothing.
local function enlist(host, entries, isUrgent)
  local groups = {}
  for place = 1, #entries do
    local entry, band = unmarked(entries[isUrgent and #entries + 1 - place or place])
    local lane = laneOf(entry)
    local name = lane and lane .. band or band
    groups[name] = groups[name] or { lane = lane, band = band }
    table.insert(groups[name], entry)
  end
  for _, group in pairs(groups) do
    callWithAll(isUrgent and 'LPUSH' or 'RPUSH', openBand(host, group.lane, group.band), group)
  end
end

-- `priority` is 'urgent', for the head of an entry's band, or 'normal'. With a time, the entries join the queue only then.
local function push(host, entries, priority, at)
  local forBrowser = 0
  for _, entry in ipairs(entries) do
    if laneOf(entry) then forBrowser = forBrowser + 1 end
    if at then call('ZADD', key.later, at, host .. '\t' .. entry) end
  end
  if not at then enlist(host, entries, priority == 'urgent') end
  countWaiting(host, #entries - forBrowser)
  countWaiting(host, forBrowser, 'render')
end

-- The head of the lane's first band, up to its first run.
local function peek(host, most, lane)
  local entries, band = call('LRANGE', laneKey(host, lane), 0, most - 1), frontBand(host, lane)
  for place, entry in ipairs(entries) do
    if isRun(entry) then return { unpack(entries, 1, place - 1) } end
    if band then entries[place] = marked(entry, band) end
  end
  return entries
end

-- Removes the first `size` of what `peek` has just shown.
local function take(host, size, lane)
  call('LTRIM', laneKey(host, lane), size, -1)
  advanceBands(host, lane)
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
    enlist(host, { entry })
    hosts[#hosts + 1] = host
  end
  return hosts
end

local function moveRandomEntryToHead(host)
  local queue, size = laneKey(host), laneSize(host)
  local side = frontBand(host) and sideKey(host, nil, math.random(0, LAST_BAND))
  if side and not isRun(call('LINDEX', side, -1) or '') and call('LMOVE', side, queue, 'RIGHT', 'LEFT') then return end
  if size < 2 then return end
  local head, other = call('LINDEX', queue, 0), math.random(size) - 1
  local chosen = call('LINDEX', queue, other)
  if isRun(head) or isRun(chosen) then return end
  call('LSET', queue, 0, chosen)
  call('LSET', queue, other, head)
end

-- Takes a band's entries from `first` to its end, if that is among its last `most`, or else a band that is no longer.
local function takeTail(host, lane, band, first, most)
  local list = bandKey(host, lane, band)
  local size = call('LLEN', list)
  local from = call('LPOS', list, first, 'RANK', -1, 'MAXLEN', most) or (size <= most and 0)
  if not from then return {} end
  local entries = call('LRANGE', list, from - size, -1)
  call('LTRIM', list, 0, -#entries - 1)
  advanceBands(host, lane)
  countWaiting(host, -#entries, lane)
  return entries
end

-- False if the entry no longer waits for its time.
local function takeDeferred(host, entry)
  if call('ZREM', key.later, host .. '\t' .. entry) == 0 then return false end
  countWaiting(host, -1, laneOf(entry))
  return true
end
