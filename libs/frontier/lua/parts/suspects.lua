-- Finds the URL that kills workers, among all those that they died holding. entry.ts has the stages.
-- uses: queue

-- A process has so many places for suspects. A prime suspect takes them all.
local TRIAL_PLACES = 16
local SET_ASIDE_MS = 1000

local function strikesOf(entry)
  return #string.match(entry, '^!*')
end

local function placesFor(strikes)
  if strikes < SUSPECT_STRIKES or strikes >= FATAL_STRIKES then return 0 end
  return strikes < PRIME_SUSPECT_STRIKES and 1 or TRIAL_PLACES
end

local function isOfWorker(token, worker)
  return token:sub(1, #worker + 1) == worker .. '.'
end

local function freePlaces(worker)
  local trials, free = call('HGETALL', key.trials), TRIAL_PLACES
  for at = 1, #trials, 2 do
    local token = trials[at]
    if call('HEXISTS', key.leased, token) == 0 then
      call('HDEL', key.trials, token)
    elseif isOfWorker(token, worker) then
      free = free - trials[at + 1]
    end
  end
  return free
end

-- The head of the queue, up to `most` entries. Suspects that this worker has no place for step aside for a moment, so
-- that their host goes on. An entry with a strike comes by itself, so that the next death points at fewer URLs.
local function peekPastSuspects(host, most, worker, lane)
  local entries = peek(host, most, lane)
  while entries[1] and placesFor(strikesOf(entries[1])) > 0 and placesFor(strikesOf(entries[1])) > freePlaces(worker) do
    take(host, 1, lane)
    push(host, { entries[1] }, 'normal', now + SET_ASIDE_MS)
    entries = peek(host, most, lane)
  end
  for place, entry in ipairs(entries) do
    if entry:sub(1, 1) == '!' then return { unpack(entries, 1, math.max(1, place - 1)) } end
  end
  return entries
end

local function noteTrial(token, strikes)
  if placesFor(strikes) > 0 then call('HSET', key.trials, token, placesFor(strikes)) end
end

-- A worker that dies with a prime suspect in hand casts no suspicion on its other URLs.
local function tokensToStrike(tokens)
  for _, token in ipairs(tokens) do
    if tonumber(call('HGET', key.trials, token)) == TRIAL_PLACES then return { [token] = true } end
  end
  local all = {}
  for _, token in ipairs(tokens) do all[token] = true end
  return all
end
