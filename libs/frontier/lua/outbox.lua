#!lua flags=allow-oom
-- Drops the letters that have arrived, and gives the next ones. A letter stays here until then.
-- args: arrived? (the number of the last)
-- uses: crawl

local MOST_LETTERS, MOST_BYTES = 500, 1024 * 1024

local function firstNumber()
  return tonumber(string.match(call('LINDEX', key.outbox, 0) or '', '^%d+')) or math.huge
end

while firstNumber() <= tonumber(args.arrived or 0) do call('LPOP', key.outbox) end

local letters, bytes = {}, 0
for _, letter in ipairs(call('LRANGE', key.outbox, 0, MOST_LETTERS - 1)) do
  letters[#letters + 1], bytes = letter, bytes + #letter
  if bytes > MOST_BYTES then break end
end
return cjson.encode({ letters = unlessEmpty(letters) })
