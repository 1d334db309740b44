#!lua flags=allow-oom
-- Keeps the schedule's summary for whoever reads the crawl's status.
-- args: summary
-- uses: crawl

call('HSET', key.crawl, 'schedule', args.summary)
return '{}'
