#!lua flags=allow-oom
-- The part of a heartbeat that goes to a partition other than home.
-- args: tokens
-- uses: leases

return cjson.encode({ lost = renewLeases(args.tokens), recalled = unlessEmpty(call('SMEMBERS', key.recalled)) })
