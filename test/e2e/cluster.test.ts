import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { enrolled, startWorkers } from '../support/cluster.ts';
import { links, plain, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

describe.concurrent('a cluster on a shared Redis', () => {
  test('shows each host one pace, however many workers there are', async ({ world }) => {
    await world.redis();
    const sites = await Promise.all([0, 1, 2, 3].map(() => world.site(tree(30, 2), { latency: 10 })));
    const slow = await world.site({ '/robots.txt': plain('User-agent: *\nCrawl-delay: 0.4'), ...tree(8) });
    const workers = await startWorkers(world, 'paced', 3);
    await world.ok(['coordinator', ...[...sites, slow].map(({ url }) => url), '--name', 'paced', '--delay', '100ms']);
    for (const site of sites) {
      expect(site.paths()).toEqual(treePaths(30));
      expect([site.count('/robots.txt'), site.mostOpen]).toEqual([1, 1]);
      expect(Math.min(...site.gaps())).toBeGreaterThanOrEqual(100);
    }
    expect(Math.min(...slow.gaps())).toBeGreaterThanOrEqual(400);
    for (const worker of workers) expect((await worker.ended).code).toBe(0);
  });

  test('spreads one host over its slots, and keeps the page limit exact', async ({ world }) => {
    await world.redis();
    const site = await world.site(tree(2000), { latency: 40 });
    const delayed = await world.site(
      { '/robots.txt': plain('User-agent: *\nCrawl-delay: 0.2'), ...tree(12) },
      { latency: 40 },
    );
    await startWorkers(world, 'wide', 3, ['--concurrency', 3]);
    const seeds = [site.url, ...treePaths(12).map((path) => delayed.origin + path)].join(' ');
    const { stdout } = await world.ok(
      `coordinator ${seeds} --name wide --delay 0 --host-concurrency 6 --max-pages 700 --json`,
    );
    expect(JSON.parse(stdout)).toMatchObject({ fetched: 700, endedBy: 'max-pages', active: 0 });
    expect(new Set(site.paths()).size + delayed.paths().length).toBe(700);
    expect(site.paths().length + delayed.paths().length).toBe(700);
    expect([site.mostOpen, site.count('/robots.txt')]).toEqual([6, 1]);
    expect([delayed.mostOpen, delayed.count('/robots.txt')]).toEqual([1, 1]);
    expect(Math.min(...delayed.gaps())).toBeGreaterThanOrEqual(200);
    expect(readdirSync(world.path('crawls/wide/log')).length).toBeGreaterThan(1);
  });

  test('has unnamed workers and indexers serve one crawl after another, until they are stopped', async ({ world }) => {
    const { client } = await world.redis();
    const [worker, indexer] = [world.start('worker'), world.start('indexer')];
    await until(() => indexer.stderr.includes('Serving'));
    for (const name of ['first', 'second']) {
      const isIndexing = () => until(async () => (await enrolled(client, name, 'indexer')).length === 1);
      const site = await world.site({ '/': () => isIndexing().then(() => `<title>${name}</title><p>marmalade</p>`) });
      await world.ok(`coordinator ${site.url} --name ${name} --delay 0`);
      expect(jsonLines((await world.ok(`search ${name} marmalade --json`)).stdout)).toMatchObject([{ title: name }]);
    }
    expect((await world.ok('list --data elsewhere')).stdout).toBe('first\nsecond\n');
    for (const each of [worker, indexer]) {
      each.kill('SIGTERM');
      expect((await each.ended).code).toBe(0);
    }
  });

  test("refuses a worker that does not see the crawl's folder", async ({ world }) => {
    await world.redis();
    const site = await world.site({ '/': links() });
    world.start(`coordinator ${site.url} --name here`);
    const worker = await world.run('worker here --data elsewhere');
    expect([worker.code, site.log]).toEqual([1, []]);
    expect(worker.stderr).toMatch(/^weft: The folder of the crawl here is not in elsewhere\./m);
    expect((await world.status()).holdUps).toEqual([expect.stringContaining('No worker is alive')]);
  });
});
