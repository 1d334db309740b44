#!lua
-- Adds a chunk of seeds. Nothing is leased until the first seeding is whole, as only then is the scope known.
-- args: links, opened (hosts that may have a private address), known (fingerprints that are not to be fetched),
--   done? (the seed file that this chunk ends)
-- uses: links

for _, host in ipairs(args.opened) do call('HSET', key.host .. host, 'opened', 1) end
for _, fingerprint in ipairs(args.known) do admit(fingerprint) end
local added = addLinks(args.links, park)
if args.done then
  call('SMOVE', key.seeding, key.seeded, args.done)
  if call('SCARD', key.seeding) == 0 then call('HSET', key.crawl, 'ready', 1) end
end
return cjson.encode({ added = added })
