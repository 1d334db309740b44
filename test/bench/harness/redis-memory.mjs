// Fills a real Redis through the frontier's own scripts, and weighs it with the URLs waiting and with them only seen.
import { crawlHandle, redisProgram, termsOf } from '../../../dist/libs/control/index.js';
import { connectRedis, startPrivateRedis } from '../../../dist/libs/frontier/index.js';
import { inScratch } from './processes.mjs';

const HOSTS = 1000;
const BATCH = 1000;
const URL_LENGTH = 60;

const seedOf = (host) => `https://www.site-${host}.example/`;

/** Its slug is of letters that differ from page to page, so that the page that led here shares only a prefix. */
function urlOf(host, page) {
  const slug = (Math.imul(page + 1, 2654435761) >>> 0).toString(36).repeat(30);
  return `${`${seedOf(host)}articles/${page}-${slug}`.slice(0, URL_LENGTH - 5)}.html`;
}

export const entryOf = (host, page) => ({
  url: urlOf(host, page),
  depth: 4,
  via: urlOf(host, page >> 3),
  anchor: `Read article ${page} next`,
  seed: seedOf(host),
});

async function fill(steering, count) {
  let [added, previous] = [0, Promise.resolve(0)];
  // The next batch is made while Redis takes the last.
  for (let from = 0, batch = 0; from < count; from += BATCH, batch++) {
    const [host, first] = [batch % HOSTS, Math.floor(batch / HOSTS) * BATCH];
    const admitted = Array.from({ length: Math.min(BATCH, count - from) }, (_, at) => entryOf(host, first + at));
    const next = steering.seed({ areas: [], admitted, refused: [] });
    added += await previous;
    previous = next;
  }
  return added + (await previous);
}

export const weighFrontier = (count) =>
  inScratch(async (folder) => {
    const server = await startPrivateRedis(redisProgram(), folder);
    const redis = await connectRedis(server.url);
    try {
      await redis.config('SET', 'appendonly', 'no');
      const info = async (field) => new RegExp(`^${field}:(.*)`, 'm').exec(await redis.info())[1];
      const { steering, partitions } = crawlHandle(redis, { name: 'bench', id: 'bench' });
      await steering.create();
      await steering.change({ terms: termsOf({}) });
      const [empty, emptyRss] = [await info('used_memory'), await info('used_memory_rss')];
      const urls = await fill(steering, count);
      const [full, fullRss] = [await info('used_memory'), await info('used_memory_rss')];
      for await (const keys of redis.scanStream({ match: `${partitions.home.keys.queue}*`, count: 5000 })) {
        if (keys.length > 0) await redis.del(keys);
      }
      const seen = await info('used_memory');
      return {
        version: await info('redis_version'),
        urls,
        seenBytes: (seen - empty) / urls,
        waitingBytes: (full - seen) / urls,
        residentBytes: (fullRss - emptyRss) / urls,
      };
    } finally {
      redis.disconnect();
      await server.stop();
    }
  });
