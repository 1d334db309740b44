import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pages } from '../../demo/pages.mjs';
import { CRAWL_OPTIONS, givenOptions, MACHINE_OPTIONS } from '../../libs/config/index.ts';
import { composeTest, configOf, Stack } from '../support/compose.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, root } from '../support/world.ts';

composeTest('publishes on loopback only, and gives a stop more time than its grace', async ({ world, expect }) => {
  world.write('.env', 'WEFT_GRACE=5m\nWEFT_REDIS=localhost:6380\nWEFT_MAX_PAGES=7\nSITE_PASSWORD=open\n');
  const services = await configOf(world, { WEFT_MAX_PAGES: '9' });
  const published = Object.values(services).flatMap(({ ports = [] }) => ports);
  expect(published.map(({ host_ip, target }) => `${host_ip}:${target}`).sort()).toEqual([
    '127.0.0.1:6379',
    '127.0.0.1:8420',
  ]);
  expect(services.redis.volumes).toMatchObject([{ type: 'volume', target: '/data' }]);
  for (const name of ['coordinator', 'worker', 'indexer', 'console', 'cli']) {
    expect(services[name]).toMatchObject({
      stop_grace_period: '30s',
      environment: { WEFT_GRACE: '20s', WEFT_REDIS: 'redis://redis:6379', SITE_PASSWORD: 'open' },
      volumes: [{ source: world.path('crawls') }, { source: world.path('config'), read_only: true }],
    });
  }
  expect(services.coordinator.environment.WEFT_MAX_PAGES).toBe('9');
  expect(services.coordinator.restart).toBeUndefined();
  expect(services.worker).not.toHaveProperty('container_name');
});

composeTest('every line of .env.example is a valid setting', async ({ world, expect }) => {
  const example = readFileSync(join(root, '.env.example'), 'utf8').replace(/^#(?=[A-Z_]+=)/gm, '');
  world.write('.env', example);
  const { coordinator, redis } = await configOf(world);
  const given = givenOptions({ ...CRAWL_OPTIONS, ...MACHINE_OPTIONS }, {}, coordinator.environment);
  const variables = Object.keys(given).map((key) => `WEFT_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`);
  expect(variables).toEqual(expect.arrayContaining(example.match(/^WEFT_\w+(?==.)/gm)));
  expect(given.userAgent).toHaveLength(1);
  expect([coordinator.user, redis.ports[0].published]).toEqual(['1000:1000', '6380']);
});

composeTest('with no seeds it crawls the demo, again after down -v, and stops cleanly', async ({ world, expect }) => {
  world.write('.env', 'WEFT_DELAY=50ms\nWEFT_SEEDS=\nWEFT_WORKERS=1\n');
  const stack = await Stack.of(world);
  const exported = async () => jsonLines((await stack.cli('export', '--status', '200', '--type', 'text/html')).stdout);
  expect(await stack.crawl({ worker: 2 })).toMatchObject({ code: 0 });
  const first = await exported();
  expect(first.map(({ url }) => url.replace(/.*:\d+/, '')).sort()).toEqual(Object.keys(pages).sort());
  expect((await stack.cli('search', 'weft-demo', 'herringbone')).stdout).toContain('/weaves/twill');
  for (const worker of stack.running('worker')) await until(worker.isHealthy);
  expect(await stack.down({ volumes: true })).toEqual(['demo 0', 'indexer 0', 'redis 0', 'worker 0', 'worker 0']);

  expect(await stack.crawl()).toMatchObject({ code: 0 });
  const second = await exported();
  expect(second).toHaveLength(first.length);
  expect(second[0].fetchedAt > first.at(-1).fetchedAt).toBe(true);
});

composeTest('a crawl from ./config outlasts down, and its pages outlast down -v', async ({ world, expect }) => {
  const site = await world.site(tree(10));
  world.write('.env', 'WEFT_CONFIG=config/crawl.yaml\n');
  const stack = await Stack.of(world);
  world.write('config/crawl.yaml', `name: mine\nseeds: ["${site.url}"]\ndelay: 0\nnoIndex: true\n`);
  expect(await stack.crawl()).toMatchObject({ code: 0 });
  await stack.down();
  expect(await stack.crawl()).toMatchObject({ code: 0, stderr: expect.stringContaining('mine is already finished') });
  await stack.down({ volumes: true });
  expect(await stack.crawl()).toMatchObject({ code: 1, stderr: expect.stringContaining('Redis no longer holds') });
  expect(jsonLines((await stack.cli('export')).stdout)).toHaveLength(10);
  expect(site.paths()).toEqual(treePaths(10));
  expect(await stack.cli('coordinator', '--fresh')).toMatchObject({ code: 0 });
  expect(site.paths()).toHaveLength(20);
});

composeTest('the console is healthy without its token, and answers only with it', async ({ world, expect }) => {
  world.write('.env', 'WEFT_CONSOLE_TOKEN=sesame\n');
  const stack = await Stack.of(world);
  const [served] = await stack.up('console');
  await until(served.isHealthy, { every: 200 });
  const crawls = (headers) => fetch(stack.local('http://127.0.0.1:8420/api/crawls'), { headers });
  expect((await crawls({})).status).toBe(401);
  expect((await crawls({ authorization: 'Bearer sesame' })).status).toBe(200);
  served.kill('SIGTERM');
  expect(await served.ended).toMatchObject({ code: 0 });
});
