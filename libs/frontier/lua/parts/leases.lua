-- A lease is stored as a line "host slot count leasedAt", and then its entries, a line each.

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
