-- An address has so many seats, one for each turn at any of its hosts. A slot that finds none waits in the address's
-- crowd, with no job, and is woken when a seat comes free.

local function freeSeats(address)
  return crawl.seats - (call('HGET', key.seats, address) or 0)
end

local function takeSeat(token, address)
  call('HINCRBY', key.seats, address, 1)
  call('HSET', key.seated, token, address)
end

local function joinCrowd(address, host, slot)
  call('HSET', key.host .. host, 'slot:' .. slot, 'crowded')
  call('RPUSH', key.crowd .. address, host .. ' ' .. slot)
  call('SADD', key.crowded, address)
end

local function wakeCrowd(address, most)
  for _ = 1, most do
    local host, slot = string.match(call('LPOP', key.crowd .. address) or '', '^(%S+) (%d+)')
    if not host then return call('SREM', key.crowded, address) end
    wake(host, tonumber(slot))
  end
end

local function leaveSeat(token)
  local address = call('HGET', key.seated, token)
  if not address then return end
  call('HDEL', key.seated, token)
  if call('HINCRBY', key.seats, address, -1) == 0 then call('HDEL', key.seats, address) end
  wakeCrowd(address, 1)
end
