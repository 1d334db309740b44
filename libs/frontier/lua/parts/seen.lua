-- The seen set and the refusals beside it. A URL is in one of them at most, unless it is barred.
-- uses: sets

local function countSkipped(reason, change)
  count('skipped', change)
  count('skipped:' .. reason, change)
end

-- Notes that the page log may list a URL that waits as refused.
local isOverruled = false
local function noteOverruled()
  if not isOverruled then call('HSET', key.crawl, 'overruled', 1) end
  isOverruled = true
end

-- A refused URL is not seen, since a shorter path may admit it later. It then stops counting as skipped.
local function admit(fingerprint)
  local spread = spreadOf(fingerprint)
  if not insert(seen, fingerprint, spread) then return false end
  for reason, set in pairs(refusalSets) do
    if remove(set, fingerprint, spread) then
      countSkipped(reason, -1)
      noteOverruled()
    end
  end
  return true
end

local function refuse(fingerprint, reason)
  local spread = spreadOf(fingerprint)
  if has(seen, fingerprint, spread) then
    noteOverruled()
    return false
  end
  for _, set in pairs(refusalSets) do
    if has(set, fingerprint, spread) then return false end
  end
  return insert(setNamed(reason), fingerprint, spread)
end

-- A URL that was taken from the queue unfetched counts as refused, so it can be admitted again.
local function drop(fingerprint, reason)
  remove(seen, fingerprint, spreadOf(fingerprint))
  if refuse(fingerprint, reason) then countSkipped(reason, 1) end
end

-- Makes a refusal final: the URL counts as seen, so nothing admits it.
local function bar(fingerprint)
  insert(seen, fingerprint, spreadOf(fingerprint))
end
