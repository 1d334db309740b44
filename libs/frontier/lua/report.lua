#!lua flags=allow-oom
-- Tells the crawls that share a host how a turn there goes. Sending it again adds nothing.
-- args: one of renew {place, token} | release {place, token, restMs, gapMs, isHealthy} | incident {waitMs, trouble}
-- uses: claims

local function ownClaim(report)
  local claim = report and places[report.place]
  return claim and claim.token == report.token and claim or nil
end

local renewed, released = ownClaim(args.renew), ownClaim(args.release)
local isHeld = tonumber(shared.notBefore or 0) > now

if renewed then
  renewed.endsAt = now + CLAIM_MS
  savePlace(args.renew.place, renewed)
end

if released then
  local report = args.release
  local gapBegan = now + 1 + report.restMs - report.gapMs
  savePlace(report.place, { slots = released.slots, gapMs = report.gapMs, endsAt = gapBegan })
  if report.isHealthy and not isHeld then call('HDEL', hostKey, 'backOffs', 'trouble') end
end

-- The back-off doubles with each incident, whichever crawl met it. One within a back-off is part of the last.
if args.incident then
  local waitMs = args.incident.waitMs
  if not isHeld then
    local backOffs = not args.incident.hadRecovered and tonumber(shared.backOffs) or 0
    waitMs = math.max(waitMs, math.min(FIRST_BACK_OFF_MS * 2 ^ backOffs, MAX_BACK_OFF_MS))
    save('backOffs', backOffs + 1, now)
  end
  save('trouble', args.incident.trouble, now)
  holdUntil(now + waitMs + 1)
end
return cjson.encode({ isHeld = isHeld })
