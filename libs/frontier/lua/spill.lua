#!lua flags=allow-oom
-- One step of keeping the frontier within its allowance. Any process that can write the crawl's files may run it, and
-- must then write the file that it names. One file is staged at a time, and another process takes over if that is late.
-- args: process, written? (a file that is durable now), opensBacklog?, flushesBacklog?
-- uses: allowance, staging, backlog, cold

local LEAST_RUN, HOSTS_AT_ONCE, LINES_AT_ONCE, LONGEST_EVICTED, TAKEOVER_MS = 16, 500, 2000, 100, 3000
-- A file outlasts its last run by this much, in case a restart or a failover brings the run back.
local SPENT_MS = 60000
local BACKLOG = { list = 'backlog' }

local state = fieldsOf(key.spill, 'staged', 'writer', 'stagedAt', 'rank', 'restsUntil', 'headBytes')
local allowance = allowanceNow()
local isActive = allowance.hasSpilled or call('EXISTS', key.backlog) == 1
local reply = { more = false }

local function isAhead(at)
  return tonumber(at or 0) > now
end

local function isHeld(what)
  return call('ZCOUNT', key.holds .. what, now, '+inf') > 0
end

-- Unless the first seeds are going in or the hosts are near their limit, no push has to look at it.
local function publishLimits()
  if isActive or not crawl.ready or call('ZCARD', key.hosts) * 2 >= allowance.hosts then
    if crawl.maxHosts ~= allowance.hosts then call('HSET', key.crawl, 'maxHosts', allowance.hosts) end
  elseif crawl.maxHosts then
    call('HDEL', key.crawl, 'maxHosts')
  end
  if (isActive or allowance.isExceeded) and tonumber(state.headBytes) ~= allowance.headBytes then
    call('HSET', key.spill, 'headBytes', allowance.headBytes)
  end
end

-- Hosts come in once a tenth of the places are free, so that a run is not read for each of them.
local function openBacklog()
  local hosts = call('ZCARD', key.hosts)
  if hosts > allowance.hosts * 0.9 or (allowance.isExceeded and state.staged and hosts >= LEAST_HOSTS / 2) then return end
  for _ = 1, LINES_AT_ONCE do
    local line, places = call('LINDEX', key.backlog, 0), allowance.hosts - call('ZCARD', key.hosts)
    if not line or places <= 0 then return end
    if isRun(line) then
      reply.backlog = { run = line, places = places }
      return
    end
    leaveBacklog(call('LPOP', key.backlog))
    reply.more = true
  end
end

-- Only a host that has no turn, and all its entries in one short list, goes back to the backlog.
local function evict(host, waiting)
  local place = { host = host, band = frontBand(host) or NORMAL_BAND }
  if waiting > LONGEST_EVICTED or laneSize(host) ~= waiting or runsAt(place) > 0 then return false end
  local slots = {}
  for _, field in ipairs(call('HKEYS', key.host .. host)) do slots[#slots + 1] = string.match(field, '^slot:(%d+)') end
  for _, slot in ipairs(slots) do
    if not call('ZSCORE', key.due, host .. ' ' .. slot) then return false end
  end
  local entries = peek(host, waiting)
  take(host, waiting)
  for _, slot in ipairs(slots) do
    call('ZREM', key.due, host .. ' ' .. slot)
    release(host, slot)
  end
  joinBacklog(host, entries, true)
  return true
end

local function evictSurplusHosts()
  if call('ZCARD', key.hosts) <= allowance.hosts * 1.5 then return end
  local tried = math.min(HOSTS_AT_ONCE, call('ZCARD', key.hosts) - allowance.hosts)
  local found, evicted = call('ZRANDMEMBER', key.hosts, tried, 'WITHSCORES'), 0
  for at = 1, #found, 2 do
    if evict(found[at], tonumber(found[at + 1])) then evicted = evicted + 1 end
  end
  reply.more = reply.more or evicted > tried / 10
end

local function cutHost(host)
  for _, lane in ipairs({ false, 'render' }) do
    local front = frontBand(host, lane)
    for band = front or NORMAL_BAND, front and LAST_BAND or NORMAL_BAND do
      local keep = band == (front or NORMAL_BAND) and allowance.headEntries or 0
      if not cutList({ host = host, lane = lane or nil, band = band }, keep, LEAST_RUN) then return false end
    end
  end
  return true
end

-- A round cuts every long queue down to its head, the longest first. Returns the rank to go on at, and whether it ended.
local function cutQueues(rank)
  if not cutList(BACKLOG, 0, LEAST_RUN) then return rank, false end
  local found = call('ZRANGE', key.hosts, rank, rank + HOSTS_AT_ONCE - 1, 'REV', 'WITHSCORES')
  for at = 1, #found, 2 do
    if tonumber(found[at + 1]) < allowance.headEntries + LEAST_RUN then return rank, true end
    if not cutHost(found[at]) then return rank, false end
    rank = rank + 1
  end
  return rank, #found == 0
end

local function continueRound()
  if not state.rank and (not allowance.isExceeded or isAhead(state.restsUntil)) then return end
  local rank, hasEnded = cutQueues(tonumber(state.rank or 0))
  if hasEnded then
    call('HDEL', key.spill, 'rank')
    -- Rounds that find nothing to cut must not take all of Redis's time.
    call('HSET', key.spill, 'restsUntil', now + math.floor(rank / 20))
  else
    call('HSET', key.spill, 'rank', rank)
    reply.more = true
  end
end

local function stageFile()
  if args.flushesBacklog then
    reply.isFlushed = cutList(BACKLOG, 0, 1)
  elseif not isHeld('queues') then
    evictSurplusHosts()
    continueRound()
  end
  if call('HLEN', key.failed) > allowance.failures and not isHeld('failures') and not isFileFull() then
    cutFailures(math.floor(allowance.failures / 2))
  end
  return saveStaged()
end

if args.written and args.written == state.staged then
  call('DEL', key.staged .. state.staged)
  call('HDEL', key.spill, 'staged', 'writer', 'stagedAt')
  state.staged = nil
end
publishLimits()
if forgetColdHosts(allowance.coldHosts) or forgetRobots(allowance.coldHosts) then reply.more = true end
if args.opensBacklog then openBacklog() end

if state.staged and state.writer ~= args.process and isAhead(state.stagedAt + TAKEOVER_MS) then
  reply.isBusy = true
else
  reply.write = state.staged or stageFile()
end
-- A writer that keeps failing does not renew its claim.
if reply.write and (not state.staged or state.writer ~= args.process) then
  call('HSET', key.spill, 'staged', reply.write, 'writer', args.process, 'stagedAt', now)
end
reply.spent = unlessEmpty(call('ZRANGE', key.spent, '-inf', now - SPENT_MS, 'BYSCORE', 'LIMIT', 0, 100))
return cjson.encode(reply)
