#!lua flags=allow-oom
-- Keeps what the webhook's sender says of itself, so that a status can show it with no folder and no sender.
-- args: status
-- uses: crawl

call('HSET', key.crawl, 'webhook', args.status)
return '{}'
