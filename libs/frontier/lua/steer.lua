#!lua flags=allow-oom
-- Changes the options, the state, or both. Seed files that are not in yet hold the crawl open from the same instant.
-- args: options? (with terms, as JSON), revise?, seedFiles?, state? (with from: the states that it may leave), fault?
-- uses: terms

local was, newlyBlocked = crawl.state, {}
if args.options then
  newlyBlocked = applyTerms(cjson.decode(args.terms))
  call('HSET', key.crawl, 'options', args.options, 'terms', args.terms)
end
if args.options or args.revise then revise() end
for _, file in ipairs(args.seedFiles or {}) do
  if call('SISMEMBER', key.seeded, file) == 0 then call('SADD', key.seeding, file) end
end
-- A crawl that is resumed with new seeds goes on only once its scope is whole.
if args.seedFiles and args.state and was ~= 'running' and call('EXISTS', key.seeding) == 1 then
  call('HDEL', key.crawl, 'ready')
end
for _, state in ipairs(args.from or {}) do
  if state == was then
    setState(args.state)
    if args.fault then call('HSET', key.crawl, 'fault', args.fault) end
  end
end
return cjson.encode({
  was = was,
  state = crawl.state,
  seeding = unlessEmpty(call('SMEMBERS', key.seeding)),
  newlyBlocked = unlessEmpty(newlyBlocked),
})
