-- What the seeds cover. The first areas are kept by name. Further ones are only marked in the seen set, for an eighth
-- of the memory.
-- uses: sets, runs

-- 18 digits of its hash, as Lua's numbers hold no more than 15 at once.
local function markOfArea(area)
  local hash = redis.sha1hex(area)
  return string.format('%d%09d', tonumber(hash:sub(1, 10), 16) % 9e8 + 1e8, tonumber(hash:sub(11, 20), 16) % 1e9)
end

local function addAreas(areas)
  if #areas == 0 then return end
  if call('SCARD', key.scope) < NAMED_AREAS then return callWithAll('SADD', key.scope, areas) end
  for _, area in ipairs(areas) do
    local mark = markOfArea(area)
    insert(seen, mark, spreadOf(mark))
  end
  requireSpillFormat()
end
