-- The bands of a lane. Its own list always holds the first band that has entries, and the others wait in lists beside
-- it, so a stored entry need not name its band. An entry on its way in or out does, as entry.ts says.

local function laneKey(host, lane)
  return (lane and key.renderQueue or key.queue) .. host
end

local function sideKey(host, lane, band)
  return key.band .. (lane or 'plain') .. ':' .. band .. ':' .. host
end

local function bandField(lane)
  return lane and 'band:' .. lane or 'band'
end

-- The band in the lane's own list. Nil stands for the normal one, with no other beside it.
local function frontBand(host, lane)
  return tonumber(call('HGET', key.host .. host, bandField(lane)))
end

local function bandKey(host, lane, band)
  return band == (frontBand(host, lane) or NORMAL_BAND) and laneKey(host, lane) or sideKey(host, lane, band)
end

-- The entry without its mark, and its band.
local function unmarked(entry)
  if string.byte(entry, -2) ~= 1 then return entry, NORMAL_BAND end
  return entry:sub(1, -3), tonumber(entry:sub(-1))
end

local function marked(entry, band)
  return band == NORMAL_BAND and entry or entry .. '\1' .. band
end

-- The list to push a band's entries to. A band that comes before the front one takes its place.
local function openBand(host, lane, band)
  local front, list = frontBand(host, lane) or NORMAL_BAND, laneKey(host, lane)
  if band == front then return list end
  local isEmpty = call('EXISTS', list) == 0
  local comesFirst = band < front or isEmpty
  if comesFirst and not isEmpty then call('RENAME', list, sideKey(host, lane, front)) end
  call('HSET', key.host .. host, bandField(lane), comesFirst and band or front)
  return comesFirst and list or sideKey(host, lane, band)
end

-- Call it whenever entries have left the lane's own list.
local function advanceBands(host, lane)
  local front = frontBand(host, lane)
  if not front or call('EXISTS', laneKey(host, lane)) == 1 then return end
  for band = front + 1, LAST_BAND do
    if call('EXISTS', sideKey(host, lane, band)) == 1 then
      call('RENAME', sideKey(host, lane, band), laneKey(host, lane))
      return call('HSET', key.host .. host, bandField(lane), band)
    end
  end
  call('HDEL', key.host .. host, bandField(lane))
end
