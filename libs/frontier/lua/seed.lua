#!lua
-- Adds a chunk of a feed, and reopens a finished crawl if any of it is new. Nothing is leased until the first seeding is
-- whole, as only then is the scope known.
-- args: links?, opened? (hosts that may have a private address), known? (fingerprints that are not to be fetched),
--   done? (the feed that this chunk ends)
-- uses: links

local newlyOpened = 0
for _, host in ipairs(args.opened or {}) do newlyOpened = newlyOpened + call('HSET', key.host .. host, 'opened', 1) end
-- Workers may remember that the guard refused such a host.
if newlyOpened > 0 and call('EXISTS', key.robots) == 1 then revise() end
for _, fingerprint in ipairs(args.known or {}) do admit(fingerprint) end
local added = args.links and addLinks(args.links, park) or 0
if not args.links then saveSets() end
if added > 0 then reopen() end
if args.done then
  -- Of the feeds "name@stamp" only the latest counts as done, so that going back to an earlier stamp feeds it again.
  local family = string.match(args.done, '^.*@')
  for _, feed in ipairs(family and call('SMEMBERS', key.seeded) or {}) do
    if feed ~= args.done and feed:sub(1, #family) == family then call('SREM', key.seeded, feed) end
  end
  call('SMOVE', key.seeding, key.seeded, args.done)
  if call('SCARD', key.seeding) == 0 then call('HSET', key.crawl, 'ready', 1) end
end
return cjson.encode({ added = added })
