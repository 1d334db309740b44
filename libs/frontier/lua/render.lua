#!lua flags=allow-oom
-- What workers and renderers share: auto's verdicts, the responses that wait for a browser, and the clocks of the hosts
-- that pages load from. None of it decides whether a URL is fetched, and all of it is bounded.
-- args: operation, and that operation's own
-- uses: pace

-- So many checks with no gain settle that a kind of page needs no browser. One gain settles that it does.
local CHECKS = 3
-- A host's further kinds share one verdict for each look.
local MAX_KINDS = 50
local MAX_KEPT_BYTES, KEPT_MS = 32 * 1024 * 1024, 3600 * 1000

local operations = {}

local function verdictField()
  local verdicts = key.verdicts .. args.host
  local hasRoom = call('HEXISTS', verdicts, args.kind) == 1 or call('HLEN', verdicts) < MAX_KINDS
  return verdicts, hasRoom and args.kind or string.match(args.kind, '^%S+')
end

function operations.verdict()
  local noted = call('HGET', verdictField())
  if noted == 'browser' then return { verdict = 'browser' } end
  return { verdict = tonumber(noted or 0) >= CHECKS and 'plain' or 'unknown' }
end

function operations.noteCheck()
  local verdicts, field = verdictField()
  if args.isGain then
    call('HSET', verdicts, field, 'browser')
  elseif call('HGET', verdicts, field) ~= 'browser' then
    call('HINCRBY', verdicts, field, 1)
  end
end

function operations.keepResponse()
  local room = MAX_KEPT_BYTES / (crawl.partitions or 1) - (call('HGET', key.responses, 'bytes') or 0)
  if #args.response > room then return end
  if call('HSETNX', key.responses, args.page, args.response) == 0 then return end
  call('HINCRBY', key.responses, 'bytes', #args.response)
  call('PEXPIRE', key.responses, KEPT_MS)
end

function operations.takeResponse()
  local response = call('HGET', key.responses, args.page)
  if not response then return end
  call('HDEL', key.responses, args.page)
  call('HINCRBY', key.responses, 'bytes', -#response)
  return { response = response }
end

-- Under a Crawl-delay, the request takes the host's next place in time.
function operations.claimRequest()
  local notBefore = tonumber(call('HGET', key.host .. args.host, 'notBefore') or 0)
  local at = args.crawlDelayMs > 0 and dueAt(args.host, 0) or math.max(now, notBefore)
  if at - now > args.maxWaitMs then return end
  if args.crawlDelayMs > 0 then holdHost(args.host, at - now + args.crawlDelayMs) end
  return { waitMs = at - now }
end

function operations.holdHost()
  holdHost(args.host, math.min(args.waitMs, MAX_RETRY_AFTER_MS))
end

return cjson.encode(operations[args.operation]() or {})
