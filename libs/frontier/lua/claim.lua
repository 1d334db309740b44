#!lua flags=allow-oom
-- Gives a turn a place at a host that crawls share, or says how long to wait. The strictest crawl sets the number of
-- places, a gap is the longer of the two crawls' that it lies between, and those who wait are served in order.
-- args: holder (a crawl's slot), token, slots, gapMs, sharedForMs, unclaimed? {waitMs}
-- uses: claims

-- A waiter loses its turn if it is this late.
local PATIENCE_MS = 2000
local LEAST_POLL_MS, MOST_POLL_MS = 100, 500

-- A crawl that was alone made no claims, so what it left in its own keys is looked at once.
if tonumber(shared.checkedAt or 0) < now - args.sharedForMs then
  if not args.unclaimed then return '{"verdict":"unchecked"}' end
  holdUntil(now + args.unclaimed.waitMs)
  save('checkedAt', now, now)
end

local waitingSince = waiters[args.holder] and waiters[args.holder].since or now
local slots, ahead = shared.backOffs and 1 or args.slots, 0
for holder, waiter in pairs(waiters) do
  if waiter.endsAt < now then
    call('HDEL', hostKey, 'wait:' .. holder)
  elseif waiter.since < waitingSince then
    ahead = ahead + 1
    slots = math.min(slots, waiter.slots)
  end
end

-- A slot has one turn at a time, so a claim that it still has is a dead worker's, whose gap the slot has waited out.
local function isTaken(claim)
  return claim.token ~= nil and claim.endsAt > now and claim.holder ~= args.holder
end

local function readyAt(claim)
  if not claim or (claim.token and claim.holder == args.holder) then return 0 end
  return claim.endsAt + math.max(claim.gapMs, args.gapMs)
end

-- A crawl's limit holds until the gap after its turn is over.
for _, claim in pairs(places) do
  if isTaken(claim) or readyAt(claim) > now then slots = math.min(slots, claim.slots) end
end

-- Places beyond the number that is now allowed must come to rest first.
local at, isBusy = math.max(now, shared.notBefore or 0), false
for place, claim in pairs(places) do
  if place >= slots and isTaken(claim) then isBusy = true end
  if place >= slots and not isTaken(claim) then at = math.max(at, readyAt(claim)) end
end

local best, free = nil, 0
for place = 0, slots - 1 do
  if not (places[place] and isTaken(places[place])) then
    free = free + 1
    if not best or readyAt(places[place]) < readyAt(places[best]) then best = place end
  end
end
if best then at = math.max(at, readyAt(places[best])) end

if isBusy or free <= ahead or at - now > EARLY_MS then
  local pollMs = math.min(math.max(LEAST_POLL_MS + EARLY_MS, (now - waitingSince) / 4), MOST_POLL_MS)
  local waitMs = math.ceil(at - now > EARLY_MS and at - now or pollMs)
  local endsAt = now + waitMs + PATIENCE_MS
  save('wait:' .. args.holder, { since = waitingSince, endsAt = endsAt, slots = args.slots }, endsAt)
  local heldMs = (shared.notBefore or 0) - now
  return cjson.encode({ verdict = 'wait', waitMs = waitMs, heldMs = heldMs, trouble = shared.trouble })
end

call('HDEL', hostKey, 'wait:' .. args.holder)
savePlace(best, { holder = args.holder, token = args.token, slots = args.slots, gapMs = args.gapMs,
  endsAt = now + CLAIM_MS })
return cjson.encode({ verdict = 'claimed', place = best, waitMs = at - now })
