import { readdirSync, renameSync } from 'node:fs';
import { expect } from 'vitest';
import { key } from '../support/cluster.ts';
import { makeFull } from '../support/redis.ts';
import { serveS3 } from '../support/s3.ts';
import { links, tree, treePaths } from '../support/site.ts';
import { expectInStore } from '../support/stores.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';

const numbered = (length) => Array.from({ length }, (_, at) => `/${at + 1}`);

test('a long seed list waits in the store, and a worker with no folder takes it from there', async ({ world }) => {
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env);
  const { client } = await world.redis();
  const [long, blocked, ...small] = await Promise.all(Array.from({ length: 130 }, () => world.site({ '*': links() })));
  const paths = numbered(300);
  world.write('seeds.txt', [...urlsOf([long, blocked], paths), ...small.map(({ url }) => url)].join('\n'));
  const flags = '--name n --store s3://pages/p --delay 0 --no-index --traps off --queue-memory 4kB';
  const coordinator = world.start(`coordinator --seeds-file seeds.txt ${flags}`);
  const spilledObjects = () => [...s3.objects.keys()].filter((name) => name.includes('/spill/'));
  await until(async () => spilledObjects().length > 0 && !(await client.exists(key('n', 'seeding'))));

  const [status, why] = await Promise.all([
    world.ok('status n'),
    world.ok(`why n ${long.origin}/250 --json --data none`),
    world.ok(`set n --block ${blocked.host} --data none`),
  ]);
  expect(status.stdout).toMatch(/left +728 +\d{3} spilled to files, 30 on hosts that have no queue yet/);
  expect(JSON.parse(why.stdout)).toMatchObject({ outcome: 'waiting', ahead: 249 });

  const worker = world.start('worker n --data none');
  expect([(await coordinator.ended).code, (await worker.ended).code]).toEqual([0, 0]);
  expect(long.log.map(({ path }) => path)).toEqual(['/robots.txt', ...paths]);
  expect(blocked.log).toEqual([]);
  expect(spilledObjects()).toEqual([]);
  const urls = [...urlsOf([long, blocked], paths), ...urlsOf(small, ['/'])];
  expect((await world.status('n')).reasons.skipped).toEqual({ blocked: 300 });
  const fetched = urls.filter((url) => !url.startsWith(blocked.origin));
  await expectInStore(world, { store: 's3://pages/p', name: 'n', objects: s3.objects }, fetched);
});

test('a crawl that has spilled goes on under another name', async ({ world }) => {
  const site = await world.site(tree(400, 400));
  world.write('seeds.txt', urlsOf([site], treePaths(400)).join('\n'));
  const first = await world.crawl('--seeds-file seeds.txt --name a --queue-memory 4kB --max-pages 50');
  expect(first).toMatchObject({ fetched: 50, queued: 350 });
  expect(first.spilled).toBeGreaterThan(300);
  renameSync(world.path('crawls', 'a'), world.path('crawls', 'b'));
  await world.crawl('--name b --max-pages none');
  expect(site.paths()).toEqual(treePaths(400));
  await expectWhole(world, 'b', urlsOf([site], treePaths(400)));
  expect(readdirSync(world.path('crawls', 'b', 'spill'))).toEqual([]);
});

test('a crawl that meets maxmemory spills and goes on by itself', async ({ world }) => {
  const { client } = await world.redis();
  const paths = numbered(4000).map((path) => `${path}/${'long'.repeat(450)}`);
  const site = await world.site({ '*': links() });
  world.write('seeds.txt', urlsOf([site], paths).join('\n'));
  const coordinator = world.start('coordinator --seeds-file seeds.txt --name n --delay 0 --no-index --max-pages 300');
  await until(() => client.hexists(key('n', 'crawl'), 'ready'));
  await makeFull(client);
  await expect(client.set('more', 1)).rejects.toThrow('OOM');

  world.start('worker n');
  expect((await coordinator.ended).code).toBe(0);
  expect(site.paths()).toEqual(paths.slice(0, 300).sort());
  expect(await world.status('n')).toMatchObject({ fetched: 300, queued: 3700, holdUps: [] });
});

test('each partition of a Cluster spills by itself, through a failover and a moved slot', async ({ world }) => {
  const cluster = await world.redisCluster({ hasReplicas: true, nodeTimeoutMs: 3000 });
  const paths = numbered(100);
  const routes = { '/': links(...paths), '*': links() };
  const sites = await Promise.all(Array.from({ length: 6 }, () => world.site(routes)));
  const flags = '--name n --traps off --partitions 3 --queue-memory 3kB --max-depth 0';
  await world.crawl(`${sites.map(({ url }) => url).join(' ')} ${flags}`);
  const coordinator = world.start('coordinator --name n --max-depth 1');
  await until(async () => (await world.status('n')).spilled > 400, { every: 1000 });

  await cluster.moveSlot(key('n', 'crawl'));
  await cluster.failOver(await cluster.ownerOf(key('n', 'crawl')));
  await world.ok('exclude n *7');
  world.start('worker n');
  expect((await coordinator.ended).code).toBe(0);
  const kept = ['/', ...paths.filter((path) => !path.endsWith('7'))];
  for (const site of sites) expect([...new Set(site.log.map(({ path }) => path))]).toEqual(['/robots.txt', ...kept]);
  await expectWhole(world, 'n', urlsOf(sites, kept));
  expect(readdirSync(world.path('crawls', 'n', 'spill'))).toEqual([]);
});
