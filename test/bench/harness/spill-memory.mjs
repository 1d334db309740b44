// Fills a Redis that has a maxmemory through the frontier's own scripts, spilling as a feed does, and reads all back.
import { crawlHandle, redisProgram, termsOf } from '../../../dist/libs/control/index.js';
import { connectRedis, Spills, startPrivateRedis, Waiting } from '../../../dist/libs/frontier/index.js';
import { CrawlFolder } from '../../../dist/libs/storage/index.js';
import { BenchError, inScratch } from './processes.mjs';
import { entryOf } from './redis-memory.mjs';

const BATCH = 1000;

/** A host's URLs come in bursts, as a page's links do. Redis's refusal of any of them is an error. */
async function fill({ steering, partitions }, folder, { urls, hosts }, onBatch) {
  const spills = new Spills(partitions, folder);
  const burst = Math.min(50, Math.ceil(urls / hosts));
  const entryAt = (number) => {
    const turn = Math.floor(number / burst);
    return entryOf(turn % hosts, Math.floor(turn / hosts) * burst + (number % burst));
  };
  let added = 0;
  for (let from = 0; from < urls; from += BATCH) {
    const admitted = Array.from({ length: Math.min(BATCH, urls - from) }, (_, at) => entryAt(from + at));
    added += await steering.seed({ areas: [], admitted, refused: [] });
    await onBatch();
    await spills.relieve();
  }
  return added;
}

export const spillFrontier = ({ urls, hosts, maxmemory }) =>
  inScratch(async (scratch) => {
    const folder = await CrawlFolder.create(scratch, 'bench');
    const server = await startPrivateRedis(redisProgram(), folder.pathOf('redis'));
    const redis = await connectRedis(server.url);
    try {
      await redis.config('SET', 'appendonly', 'no', 'maxmemory', maxmemory);
      const used = async () => Number(/^used_memory:(\d+)/m.exec(await redis.info('memory'))[1]);
      const crawl = crawlHandle(redis, folder);
      await crawl.steering.create();
      await crawl.steering.change({ terms: termsOf({}) });
      const startedAt = performance.now();
      let peakBytes = 0;
      const added = await fill(crawl, folder, { urls, hosts }, async () => {
        peakBytes = Math.max(peakBytes, await used());
      });
      const seconds = (performance.now() - startedAt) / 1000;
      let readBack = 0;
      for await (const entries of new Waiting(crawl.partitions.home, folder).entries()) readBack += entries.length;
      const { queued, spilled = 0 } = (await crawl.inspection.snapshot()).counts;
      if ([added, queued, readBack].some((count) => count !== urls)) {
        throw new BenchError(`Of ${urls} URLs, ${added} were added, ${queued} counted and ${readBack} read back.`);
      }
      const fileBytes = (await folder.list('spill')).reduce((sum, { size }) => sum + size, 0);
      return { urls, hosts, maxmemory, spilled, peakBytes, endBytes: await used(), fileBytes, seconds };
    } finally {
      redis.disconnect();
      await server.stop();
    }
  });
