-- When a host may be asked, and by how many at once: the delay, Crawl-delay, back-off and the seats at its address.
-- pace.ts is the worker's half, and has the constants.
-- uses: crawl

-- Crawl-delay or back-off leaves a host one slot.
local function slotsOf(host)
  if crawl.slots == 1 then return 1 end
  local pace = fieldsOf(key.host .. host, 'crawlDelayMs', 'backOffs')
  return (pace.crawlDelayMs or pace.backOffs) and 1 or crawl.slots
end

-- When the slot may next ask, and after what gap. A gap that began under a longer --delay is cut to the present one.
local function dueAt(host, slot)
  local clock = 'clock:' .. slot
  local pace = fieldsOf(key.host .. host, clock, 'notBefore', 'gapMs', 'crawlDelayMs', 'blocked')
  -- A blocked host's URLs are skipped with no request, so they have nothing to wait for.
  if pace.blocked then return now, 0 end
  local gapBegan = (pace[clock] or 0) - (pace.gapMs or 0)
  local gapMs = math.min(pace.gapMs or 0, math.max(crawl.longestDelayMs, pace.crawlDelayMs or 0))
  return math.max(now, gapBegan + gapMs, pace.notBefore or 0), gapMs
end

-- `now` is rounded down, so a wait takes one more millisecond.
local function after(waitMs)
  return waitMs > 0 and now + waitMs + 1 or now
end

local function beganAfterIncident(lease, incidentAt)
  return lease.leasedAt / 1000 > tonumber(incidentAt or 0)
end

-- Sets the slot's clock from what a turn reports at its commit.
local function restAfterTurn(lease, report)
  local hostKey = key.host .. lease.host
  call('HSET', hostKey, 'clock:' .. lease.slot, after(report.restMs), 'gapMs', report.gapMs, 'batch', report.batch,
    'streak', report.streak, 'yields', report.isYielding and 1 or 0)
  if report.hasAnswered then call('HSET', hostKey, 'answered', 1, 'responseMs', report.responseMs) end
  -- Only a turn that began after the last incident shows that the host is well again.
  if report.isHealthy and beganAfterIncident(lease, call('HGET', hostKey, 'incidentAt')) then
    call('HDEL', hostKey, 'backOffs', 'failingMs', 'trouble', 'incidentAt')
  end
end

-- The last request of a lost lease may have only just ended, so the slot waits one more gap.
local function restAfterLostLease(lease)
  local hostKey = key.host .. lease.host
  local pace = fieldsOf(hostKey, 'gapMs', 'crawlDelayMs')
  local gapMs = math.max(pace.gapMs or 0, pace.crawlDelayMs or 0, call('HGET', key.crawl, 'delayMs') or 0)
  call('HSET', hostKey, 'clock:' .. lease.slot, after(gapMs))
end

local function holdHost(host, waitMs)
  local hostKey = key.host .. host
  call('HSET', hostKey, 'notBefore', math.max(call('HGET', hostKey, 'notBefore') or 0, after(waitMs)))
end

local function setCrawlDelay(host, crawlDelayMs)
  call('HSET', key.host .. host, 'crawlDelayMs', crawlDelayMs)
  holdHost(host, crawlDelayMs)
end

local function forgetCrawlDelay(host)
  call('HDEL', key.host .. host, 'crawlDelayMs')
end

local function giveUp(host, incident)
  call('HSET', key.host .. host, 'givenUp', incident.trouble, 'givenUpIn', crawl.revision, 'incidentAt', now + 1,
    'welcomeAt', now + incident.retryAfterMs)
  call('HDEL', key.host .. host, 'backOffs', 'failingMs', 'trouble', 'streak')
end

-- Gives a host another chance, once it has rested this long and for as long as it had asked.
local function endGivingUp(host, restMs)
  local pace = fieldsOf(key.host .. host, 'givenUp', 'incidentAt', 'welcomeAt')
  if not pace.givenUp or now < math.max((pace.incidentAt or 0) + restMs, pace.welcomeAt or 0) then return end
  call('HDEL', key.host .. host, 'givenUp', 'givenUpIn', 'welcomeAt')
end

-- Doubles the host's back-off, or gives the host up. An incident recalls every turn, so what a lease from before it
-- reports is part of the same incident.
local function backOff(lease, incident)
  if incident.retryAfterMs > incident.giveUpMs then return giveUp(lease.host, incident) end
  local hostKey = key.host .. lease.host
  local pace = fieldsOf(hostKey, 'incidentAt', 'backOffs', 'failingMs', 'answered')
  if not beganAfterIncident(lease, pace.incidentAt) then return holdHost(lease.host, incident.retryAfterMs) end
  local earlier = incident.hadRecovered and {} or pace
  local backOffs = tonumber(earlier.backOffs or 0)
  local failingMs = (earlier.failingMs or 0) + incident.ms
  local isOutOfTries = not (pace.answered or incident.hasAnswered) and backOffs >= incident.retries
  if failingMs >= incident.giveUpMs or isOutOfTries then return giveUp(lease.host, incident) end
  local waitMs = math.max(incident.retryAfterMs, math.min(FIRST_BACK_OFF_MS * 2 ^ backOffs, MAX_BACK_OFF_MS))
  call('HSET', hostKey, 'backOffs', backOffs + 1, 'failingMs', failingMs + waitMs, 'trouble', incident.trouble,
    'incidentAt', now + 1)
  holdHost(lease.host, waitMs)
end

-- An address has --ip-concurrency seats, one for each turn at any of its hosts.
local function freeSeats(address)
  return crawl.seats - (call('HGET', key.seats, address) or 0)
end

local function takeSeat(token, address)
  call('HINCRBY', key.seats, address, 1)
  call('HSET', key.seated, token, address)
end

-- Returns the address at which a seat came free, if the lease had one.
local function leaveSeat(token)
  local address = call('HGET', key.seated, token)
  if not address then return nil end
  call('HDEL', key.seated, token)
  if call('HINCRBY', key.seats, address, -1) == 0 then call('HDEL', key.seats, address) end
  return address
end
