-- The lists that can hold runs. A place is {host, lane?, band}, or {list} for 'backlog' and 'failedRuns'.
-- uses: bands

local function listAt(place)
  if place.host then return bandKey(place.host, place.lane, place.band) end
  return place.list == 'backlog' and key.backlog or key.failedRuns
end

-- The hash that counts a place's runs and their lines, and how its two fields end.
local function tallyAt(place)
  if not place.host then return key.spill, ':' .. place.list end
  return key.host .. place.host, ':' .. (place.lane or 'plain') .. ':' .. place.band
end

local function runsAt(place)
  local hash, ending = tallyAt(place)
  return tonumber(call('HGET', hash, 'runs' .. ending) or 0)
end

local function countRuns(place, runs, lines)
  local hash, ending = tallyAt(place)
  call('HINCRBY', hash, 'spilled' .. ending, lines)
  if call('HINCRBY', hash, 'runs' .. ending, runs) == 0 then call('HDEL', hash, 'runs' .. ending, 'spilled' .. ending) end
  if place.list ~= 'failedRuns' then count('spilled', lines) end
end
