import { describe, expect } from 'vitest';
import { enrolled, isCommit, isLease, key, startProxy } from '../support/cluster.ts';
import { mountDisk } from '../support/needs.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';

const QUICK = '--name r --delay 0 --workers 1 --no-index';

describe.concurrent('nothing is lost when Redis', () => {
  test('is killed, and restarts from its append-only file', async ({ world }) => {
    const redis = await world.redis();
    const site = await world.site(tree(200), { latency: 30 });
    const run = world.start(`crawl ${site.url} ${QUICK}`);
    await until(() => site.log.length > 30);
    await redis.kill();
    await until(() => run.stderr.includes('Redis is away'));
    await redis.start();
    site.latency = 0;
    expect((await run.ended).code, run.stderr).toBe(0);
    await expectWhole(world, 'r', urlsOf([site], treePaths(200)));
  });

  test('never gets a lease or a commit, or its reply is lost', async ({ world }) => {
    const proxy = await startProxy(await world.redis());
    world.cleanups.push(proxy.close);
    const faults = { commit: ['cut', 'lose-reply', '', 'lose-reply', 'cut'], lease: ['', 'lose-reply', '', 'cut'] };
    proxy.onRequest = (bytes) => (isCommit(bytes) ? faults.commit.shift() : isLease(bytes) && faults.lease.shift());
    const site = await world.site(tree(200, 2));
    await world.ok(`crawl ${site.url} ${QUICK} --redis ${proxy.url}`);
    expect(faults).toEqual({ commit: [], lease: [] });
    expect(site.paths()).toEqual(treePaths(200));
    await expectWhole(world, 'r', urlsOf([site], treePaths(200)));
  });

  test('runs out of memory: the crawl says so and waits', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(200), { latency: 30 });
    const run = world.start(`crawl ${site.url} ${QUICK}`);
    await until(() => site.log.length > 5);
    await client.config('SET', 'maxmemory', '100kb');
    await until(async () => (await client.zcard(key('r', 'leases'))) === 0 && run.stderr.includes('out of memory'));
    const before = site.log.length;
    expect(await world.status()).toMatchObject({
      state: 'running',
      holdUps: [expect.stringContaining('out of memory')],
    });
    expect(site.log).toHaveLength(before);
    site.latency = 0;
    await client.config('SET', 'maxmemory', '0');
    expect((await run.ended).code, run.stderr).toBe(0);
    expect(site.paths()).toEqual(treePaths(200));
    await expectWhole(world, 'r', urlsOf([site], treePaths(200)));
  });

  test('comes back empty: that is an error, now and on resume', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(2000), { latency: 30 });
    const run = world.start(`crawl ${site.url} ${QUICK}`);
    await until(async () => (await client.hget(key('r', 'counts'), 'fetched')) > 5);
    await client.flushall();
    for (const { code, stderr } of [await run.ended, await world.run(`crawl ${site.url} ${QUICK}`)]) {
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/^weft: Redis no longer holds the crawl r: it came back empty/m),
      ]);
    }
    expect((await world.pages()).length).toBeGreaterThan(5);
  });
});

describe.concurrent('the crawl waits for room when the disk', () => {
  test('is nearly full', async ({ world, skip }) => {
    const disk = mountDisk(world, 20) ?? skip();
    const { client } = await world.redis();
    const site = await world.site(tree(300), { latency: 30 });
    const run = world.start(`crawl ${site.url} ${QUICK}`);
    await until(() => site.log.length > 5);
    await disk.fill(1_000_000);
    await until(async () => (await enrolled(client, 'r'))[0].trouble && (await client.zcard(key('r', 'leases'))) === 0);
    const before = site.log.length;
    expect((await world.status()).holdUps).toEqual([expect.stringMatching(/nearly full.*until 2.1 MB are free/)]);
    expect(site.log).toHaveLength(before);
    site.latency = 0;
    await disk.empty();
    expect((await run.ended).code, run.stderr).toBe(0);
    expect(site.paths()).toEqual(treePaths(300));
  });

  test('is full, with the private Redis and the index on it too', async ({ world, skip }) => {
    const disk = mountDisk(world, 20) ?? skip();
    const site = await world.site(tree(300), { latency: 30 });
    const run = world.start(`crawl ${site.url} --name r --delay 0 --workers 1`);
    await until(() => site.log.length > 40);
    await disk.fill(0);
    await until(() => /disk is full|cannot write to its disk/.test(run.stderr));
    site.latency = 0;
    await disk.empty();
    expect((await run.ended).code, run.stderr).toBe(0);
    await expectWhole(world, 'r', urlsOf([site], treePaths(300)));
  });
});
