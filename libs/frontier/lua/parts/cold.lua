-- Forgets what is known of hosts that have nothing waiting, the longest idle first. No pause is cut short by that.
-- uses: crawl

local FORGOTTEN_AT_ONCE = 500
local PAUSES = { clock = true, notBefore = true, welcomeAt = true }
local COLD_COOKIES_MS = 3600 * 1000

-- Whether it has URLs or a turn, and otherwise until when it must be left alone.
local function activityOf(host)
  local fields, restsUntil = call('HGETALL', key.host .. host), 0
  for at = 1, #fields, 2 do
    local name = string.match(fields[at], '^%a+')
    if name == 'slot' then return true end
    if PAUSES[name] then restsUntil = math.max(restsUntil, fields[at + 1]) end
  end
  return call('ZSCORE', key.hosts, host) ~= false, restsUntil
end

-- Other hosts of the site may still use its cookies, so they only expire, and a lease calls that off. A login's stay.
local function expireCookies(host)
  local site = host
  while site do
    local names = call('HKEYS', key.cookies .. site)
    if #names > 0 and not string.find('\n' .. table.concat(names, '\n'), '\n#', 1, true) then
      call('PEXPIRE', key.cookies .. site, COLD_COOKIES_MS)
    end
    site = string.match(site, '%.(.+)')
  end
end

local function forgetHost(host)
  local lasting = fieldsOf(key.host .. host, 'opened', 'blocked')
  call('DEL', key.host .. host, key.verdicts .. host)
  for name, value in pairs(lasting) do call('HSET', key.host .. host, name, value) end
  if not call('ZSCORE', key.trapped, host) then call('DEL', key.traps .. host) end
  expireCookies(host)
end

-- True if more are to be forgotten.
local function forgetColdHosts(most)
  local surplus = math.min(call('ZCARD', key.cold) - most, FORGOTTEN_AT_ONCE)
  if surplus <= 0 then return false end
  local hosts = call('ZRANGE', key.cold, '-inf', now, 'BYSCORE', 'LIMIT', 0, surplus)
  for _, host in ipairs(hosts) do
    local isActive, restsUntil = activityOf(host)
    if not isActive and restsUntil > now then
      call('ZADD', key.cold, restsUntil, host)
    else
      call('ZREM', key.cold, host)
      if not isActive then forgetHost(host) end
    end
  end
  return #hosts == FORGOTTEN_AT_ONCE
end

-- A robots.txt that is forgotten is fetched again before its origin is next asked. True if more are to be forgotten.
local function forgetRobots(mostCold)
  local surplus = math.min(call('HLEN', key.robots) - call('ZCARD', key.hosts) - mostCold, FORGOTTEN_AT_ONCE)
  if surplus <= 0 then return false end
  local forgotten = 0
  for _, origin in ipairs(call('HRANDFIELD', key.robots, surplus)) do
    local host = string.match(origin, '//(%b[])') or string.match(origin, '//([^:/]*)')
    if not activityOf(host) then forgotten = forgotten + call('HDEL', key.robots, origin) end
  end
  return forgotten > FORGOTTEN_AT_ONCE / 10
end
