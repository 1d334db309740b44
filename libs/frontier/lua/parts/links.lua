-- Passes links through the seen set. Doing it twice changes nothing.

local function countSkipped(reason, change)
  count('skipped', change)
  count('skipped:' .. reason, change)
end

-- A refused URL is not seen, since a shorter path may admit it later. It then stops counting as skipped.
local function admit(fingerprint)
  local spread = spreadOf(fingerprint)
  if not insert(seen, fingerprint, spread) then return false end
  for reason, set in pairs(refusalSets) do
    if remove(set, fingerprint, spread) then countSkipped(reason, -1) end
  end
  return true
end

local function refuse(fingerprint, reason)
  local spread = spreadOf(fingerprint)
  if has(seen, fingerprint, spread) then return false end
  for _, set in pairs(refusalSets) do
    if has(set, fingerprint, spread) then return false end
  end
  return insert(setNamed(reason), fingerprint, spread)
end

-- links: {areas, queues: {{host, urgent, keys, entries}}, refusals: {{reason, keys}}}. Returns how many were new.
local function addLinks(links, start)
  callWithAll('SADD', key.scope, links.areas)
  local added = 0
  for _, queue in ipairs(links.queues) do
    local entries = {}
    for at, fingerprint in ipairs(queue.keys) do
      if admit(fingerprint) then entries[#entries + 1] = queue.entries[at] end
    end
    if #entries > 0 then
      if queue.urgent then pushFront(queue.host, entries) else pushBack(queue.host, entries) end
      wakeIdleSlots(queue.host, #entries, start)
      added = added + #entries
    end
  end
  for _, refusal in ipairs(links.refusals) do
    local new = 0
    for _, fingerprint in ipairs(refusal.keys) do
      if refuse(fingerprint, refusal.reason) then new = new + 1 end
    end
    countSkipped(refusal.reason, new)
  end
  saveSets()
  return added
end
