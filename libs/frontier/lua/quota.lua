#!lua flags=allow-oom
-- Changes a partition's share of --max-pages, which counts its fetched and leased URLs. A round first lowers all
-- quotas, and then hands out what that has freed. A later round shuts out an earlier one, so the quotas never add up
-- to more than the limit, wherever a round is cut off.
-- args: round, revision, and lowerTo, raiseTo or isFull (a continuous crawl has reached the limit)
-- uses: crawl

if args.revision ~= crawl.revision or args.round < tonumber(call('HGET', key.crawl, 'quotaRound') or 0) then return '{}' end
if args.isFull then
  call('HSET', key.crawl, 'isFull', 1)
  return '{}'
end
local counts = fieldsOf(key.counts, 'fetched', 'active')
local used = (counts.fetched or 0) + (counts.active or 0)
local quota = math.max(used, args.raiseTo or math.min(args.lowerTo, crawl.quota or 0))
call('HSET', key.crawl, 'quota', quota, 'quotaRound', args.round)
return cjson.encode({ quota = quota })
