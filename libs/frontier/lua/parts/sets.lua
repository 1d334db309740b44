-- Sets of fingerprints, in shards that split one at a time as the set grows (linear hashing). A shard holds at most
-- about twice LOAD, which stays under the 512 members up to which Redis packs integers at 8 bytes each.
local LOAD = 190

local sets, refusalSets = {}, {}

local function setNamed(name, size, shards)
  if not sets[name] then
    local set = { size = size or 0, shards = shards or 1, base = 1 }
    set.prefix = name == 'seen' and key.seen or key.refused .. name .. ':'
    while set.base * 2 <= set.shards do set.base = set.base * 2 end
    sets[name] = set
    if name ~= 'seen' then refusalSets[name] = set end
  end
  return sets[name]
end

local storedSets = call('HGETALL', key.sets)
for at = 1, #storedSets, 2 do
  local size, shards = string.match(storedSets[at + 1], '(%d+) (%d+)')
  setNamed(storedSets[at], tonumber(size), tonumber(shards))
end
local seen = setNamed('seen')

-- Lua's numbers cannot hold 64 bits, so a fingerprint's last digits place it.
local function spreadOf(fingerprint)
  return math.abs(tonumber(string.sub(fingerprint, -12)))
end

local function shardOf(set, spread)
  local shard = spread % (set.base * 2)
  return set.prefix .. (shard < set.shards and shard or shard - set.base)
end

local function split(set)
  local from, moving = set.prefix .. (set.shards - set.base), {}
  for _, member in ipairs(call('SMEMBERS', from)) do
    if spreadOf(member) % (set.base * 2) == set.shards then moving[#moving + 1] = member end
  end
  callWithAll('SADD', set.prefix .. set.shards, moving)
  callWithAll('SREM', from, moving)
  set.shards = set.shards + 1
  if set.shards == set.base * 2 then set.base = set.shards end
end

local function has(set, fingerprint, spread)
  return call('SISMEMBER', shardOf(set, spread), fingerprint) == 1
end

-- True if it was new.
local function insert(set, fingerprint, spread)
  if call('SADD', shardOf(set, spread), fingerprint) == 0 then return false end
  set.size, set.changed = set.size + 1, true
  if set.size > set.shards * LOAD then split(set) end
  return true
end

-- True if it was there.
local function remove(set, fingerprint, spread)
  if call('SREM', shardOf(set, spread), fingerprint) == 0 then return false end
  set.size, set.changed = set.size - 1, true
  return true
end

local function saveSets()
  for name, set in pairs(sets) do
    if set.changed then call('HSET', key.sets, name, set.size .. ' ' .. set.shards) end
  end
end
