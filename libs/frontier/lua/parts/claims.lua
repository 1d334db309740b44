-- A host's pace across crawls. KEYS[1] is the host's own hash, which expires once nothing in it matters.
-- Its field place:N holds the latest claim on that place, and wait:HOLDER a slot that waits for one; both as JSON.
local hostKey = KEYS[1]
local KEEP_MS = 60000

local shared, places, waiters = {}, {}, {}
local stored = call('HGETALL', hostKey)
for at = 1, #stored, 2 do
  local kind, name = string.match(stored[at], '^(%a+):(.*)')
  if kind == 'place' then
    places[tonumber(name)] = cjson.decode(stored[at + 1])
  elseif kind == 'wait' then
    waiters[name] = cjson.decode(stored[at + 1])
  else
    shared[stored[at]] = stored[at + 1]
  end
end

local function save(field, value, mattersUntil)
  call('HSET', hostKey, field, type(value) == 'table' and cjson.encode(value) or value)
  local keepMs = math.ceil(mattersUntil - now) + KEEP_MS
  if call('PTTL', hostKey) < keepMs then call('PEXPIRE', hostKey, keepMs) end
end

-- A claim is {holder, token, slots, gapMs, endsAt}. Its release removes the first two, and moves endsAt from when it
-- would have run out to when its gap began.
local function savePlace(place, claim)
  places[place] = claim
  save('place:' .. place, claim, claim.endsAt + claim.gapMs)
end

local function holdUntil(at)
  shared.notBefore = math.max(shared.notBefore or 0, at)
  save('notBefore', shared.notBefore, shared.notBefore)
end
