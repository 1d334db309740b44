-- A lease is stored as a line "host slot count leasedAt", and then its entries, a line each.
-- uses: crawl

local function leaseOf(token)
  local text = call('HGET', key.leased, token)
  if not text then return nil end
  local _, last, host, slot, size, leasedAt = string.find(text, '^(%S+) (%d+) (%d+) (%d+)\n')
  return { host = host, slot = tonumber(slot), size = tonumber(size), leasedAt = leasedAt, entries = text:sub(last + 1) }
end

local function endLease(token, lease)
  call('HDEL', key.leased, token)
  call('ZREM', key.leases, token)
  call('SREM', key.recalled, token)
  count('active', -lease.size)
end

local RENEWALS_A_CALL = 500

-- Returns the tokens of those that are gone, if any.
local function renewLeases(tokens)
  local lost, renewedUntil = {}, string.format('%.0f', now + LEASE_MS)
  for first = 1, #tokens, RENEWALS_A_CALL do
    local some, renewals = { unpack(tokens, first, math.min(first + RENEWALS_A_CALL - 1, #tokens)) }, {}
    for at, expiry in ipairs(call('ZMSCORE', key.leases, unpack(some))) do
      if expiry then
        renewals[#renewals + 1] = renewedUntil
        renewals[#renewals + 1] = some[at]
      else
        lost[#lost + 1] = some[at]
      end
    end
    callWithAll('ZADD', key.leases, renewals)
  end
  return unlessEmpty(lost)
end

-- Whether a lease is out. One of another partition, which its token ends in, counts as out until the caller has looked
-- and names it as `ended`.
local function isOut(token)
  if string.match(token, '/(%d+)$') ~= crawl.partition then return token ~= args.ended end
  return call('HEXISTS', key.leased, token) == 1
end
