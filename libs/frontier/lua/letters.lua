#!lua flags=allow-oom
-- Acts on another partition's letters, each once: their numbers rise, and the last is kept.
-- args: from (its number), letters {{number, letter}}
-- uses: traps

local read = {}

function read.reopen()
  -- This also turns away an end that was agreed on before the letter was written.
  call('HINCRBY', key.crawl, 'generation', 1)
  reopen()
end

read.revise = revise

function read.refetch(letter)
  push(letter.host, { letter.entry }, 'urgent')
  startIdleSlots(letter.host, 1, park)
end

function read.budget(change)
  if changeBudget(change, park) > 0 then reopen() end
end

-- A spare for which its seed has made room.
function read.offer(offer)
  if queueSpare(offer, park) then reopen() else returnPlace(offer.seed) end
end

-- A URL that is no trap after all asks for one of its seed's places, and gets it.
function read.reserve(letter)
  local budget = budgetOf(letter.seed)
  if budget.pages + budget.open >= crawl.perSeed then return end
  saveBudget(letter.seed, { pages = budget.pages, open = budget.open + 1 })
  post({ kind = 'free', host = letter.trapped.host, trapped = letter.trapped })
end

function read.free(letter)
  if not overrule(letter.trapped, true) then returnPlace(letter.trapped.seed) end
end

local field = 'read:' .. args.from
local last = tonumber(call('HGET', key.crawl, field) or 0)
for _, each in ipairs(args.letters) do
  if tonumber(each.number) > last then
    read[each.letter.kind](each.letter)
    call('HSET', key.crawl, field, each.number)
  end
end
saveSets()
return cjson.encode({ hasPosted = hasPosted })
