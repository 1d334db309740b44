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

-- Returns the tokens of those that are gone, if any.
local function renewLeases(tokens)
  local lost = {}
  for _, token in ipairs(tokens) do
    local renewed = call('ZADD', key.leases, 'XX', 'CH', now + LEASE_MS, token) == 1
    if not renewed and not call('ZSCORE', key.leases, token) then lost[#lost + 1] = token end
  end
  return unlessEmpty(lost)
end

-- Whether a lease is out. One of another partition, which its token ends in, counts as out until the caller has looked
-- and names it as `ended`.
local function isOut(token)
  if string.match(token, '/(%d+)$') ~= crawl.partition then return token ~= args.ended end
  return call('HEXISTS', key.leased, token) == 1
end
