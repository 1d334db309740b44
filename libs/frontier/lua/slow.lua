#!lua flags=allow-oom
-- Slows a host for every worker at once, for a Crawl-delay or an incident, and recalls its other turns.
-- Errors from requests that were sent before the last incident belong to it, so sending this again adds nothing.
-- args: token, and crawlDelayMs or incident {trouble, ms, retryAfterMs, recovered, answered, retries, giveUpMs}
-- uses: crawl, leases

local FIRST_BACK_OFF_MS, MAX_BACK_OFF_MS, MAX_RETRY_AFTER_MS = 2000, 60000, 300000

local lease = leaseOf(args.token)
if not lease then return '{}' end
local hostKey = key.host .. lease.host
local state = call('HMGET', hostKey, 'notBefore', 'incidentAt', 'backOffs', 'failingMs', 'answered')
local waitMs, incident = args.crawlDelayMs, args.incident

if incident then
  waitMs = math.min(incident.retryAfterMs, MAX_RETRY_AFTER_MS)
  -- An incident recalls every turn, so a lease from before it is part of it.
  if lease.leasedAt / 1000 > tonumber(state[2] or 0) then
    local backOffs = not incident.recovered and tonumber(state[3]) or 0
    local failingMs = (not incident.recovered and tonumber(state[4]) or 0) + incident.ms
    local neverAnswered = not (state[5] or incident.answered)
    if failingMs >= incident.giveUpMs or waitMs > incident.giveUpMs or (neverAnswered and backOffs >= incident.retries) then
      call('HSET', hostKey, 'givenUp', incident.trouble, 'givenUpIn', crawl.revision)
      call('HDEL', hostKey, 'backOffs', 'failingMs', 'trouble', 'streak')
      waitMs = 0
    else
      waitMs = math.max(waitMs, math.min(FIRST_BACK_OFF_MS * 2 ^ backOffs, MAX_BACK_OFF_MS))
      call('HSET', hostKey, 'backOffs', backOffs + 1, 'failingMs', failingMs + waitMs, 'trouble', incident.trouble)
    end
    call('HSET', hostKey, 'incidentAt', now + 1)
  end
else
  call('HSET', hostKey, 'crawlDelayMs', waitMs)
end
call('HSET', hostKey, 'notBefore', math.max(state[1] or 0, now + waitMs + 1))

for slot = 0, crawl.slots - 1 do
  local token = call('HGET', hostKey, 'slot:' .. slot)
  if token and token ~= args.token and call('HEXISTS', key.leased, token) == 1 then
    if call('SADD', key.recalled, token) == 1 then call('PUBLISH', key.news, 'recalled ' .. token) end
  end
end
return '{}'
