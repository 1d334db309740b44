-- What every script starts with. KEYS[1] is the crawl's prefix, ARGV[1] its id, and ARGV[2] the arguments as JSON.
local call = redis.call
local id, args = ARGV[1], cjson.decode(ARGV[2])
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- unpack fails near 8,000 items, and an error would not roll back.
local function callWithAll(command, target, items)
  for first = 1, #items, 1000 do
    call(command, target, unpack(items, first, math.min(first + 999, #items)))
  end
end

-- These fields of a hash, by name. A field that is not set is nil.
local function fieldsOf(target, ...)
  local names, values, fields = { ... }, call('HMGET', target, ...), {}
  for at, name in ipairs(names) do fields[name] = values[at] or nil end
  return fields
end

local function count(name, change)
  if change ~= 0 then call('HINCRBY', key.counts, name, change) end
end

-- cjson cannot tell an empty list from an empty object, so an empty one is left out of the reply.
local function unlessEmpty(items)
  if #items > 0 then return items end
end
