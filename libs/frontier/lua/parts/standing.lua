-- How a partition stands, for the rounds of sweeper.ts.
-- uses: slots

local ROUND_MS = 1000

local function isIdle()
  return crawl.ready ~= nil and call('EXISTS', key.seeding, key.leases, key.void, key.dead, key.outbox) == 0
end

-- It changes whenever a slot is woken, a letter is written, or the options change.
local function markOfWork()
  local stored = fieldsOf(key.crawl, 'generation', 'posted')
  return table.concat({ crawl.state, crawl.revision, stored.generation or 0, stored.posted or 0 }, ' ')
end

local function hasDueSlot()
  local soon = now + EARLY_MS
  if call('ZCOUNT', key.due, 0, soon) > 0 then return true end
  return call('EXISTS', key.renderer) == 1 and call('ZCOUNT', key.due, RENDER_BAND, RENDER_BAND + soon) > 0
end

local function standing()
  local counts = fieldsOf(key.counts, 'queued', 'fetched', 'active')
  return {
    isIdle = isIdle(),
    mark = markOfWork(),
    follows = call('HGET', key.crawl, 'follows') or '',
    revision = crawl.revision,
    hasLetters = call('EXISTS', key.outbox) == 1,
    queued = tonumber(counts.queued or 0),
    fetched = tonumber(counts.fetched or 0),
    active = tonumber(counts.active or 0),
    maxPages = crawl.maxPages,
    recrawls = crawl.recrawls ~= nil,
    awaitsFull = crawl.recrawls ~= nil and not crawl.isFull,
    quota = tonumber(crawl.quota or 0),
    isDue = crawl.maxPages ~= nil and hasDueSlot(),
  }
end

-- The number of the round that the caller is to make, if one is due. However many processes sweep, there are only so
-- many, unless the crawl is stopped and its last leases are awaited.
local function claimRound()
  local last = fieldsOf(key.crawl, 'round', 'nextRoundAt')
  local waitMs = (last.nextRoundAt or 0) - now
  if crawl.state ~= 'stopped' and waitMs > 0 and waitMs <= ROUND_MS then return nil end
  local round = math.max(now, (last.round or 0) + 1)
  call('HSET', key.crawl, 'round', round, 'nextRoundAt', now + ROUND_MS)
  return round
end
