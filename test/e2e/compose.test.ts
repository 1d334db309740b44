import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pages } from '../../demo/pages.mjs';
import { bypassProxy } from '../../docker/surroundings.mjs';
import { CRAWL_OPTIONS, givenOptions, MACHINE_OPTIONS } from '../../libs/config/index.ts';
import { createProxyChooser } from '../../libs/http/index.ts';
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
  for (const name of ['coordinator', 'worker', 'renderer', 'indexer', 'console', 'cli']) {
    expect(services[name]).toMatchObject({
      stop_grace_period: '30s',
      environment: { WEFT_GRACE: '20s', WEFT_REDIS: 'redis://redis:6379', SITE_PASSWORD: 'open' },
    });
    const mounts = [{ source: world.path('crawls') }, { source: world.path('config'), read_only: true }];
    const project = name === 'cli' ? [{ source: world.dir, target: '/srv/weft' }] : [];
    expect(services[name].volumes).toMatchObject([...project, ...mounts]);
  }
  expect(services.coordinator.environment.WEFT_MAX_PAGES).toBe('9');
  for (const { logging } of Object.values(services)) expect(logging.options['max-size']).toBe('10m');
  const moved = (await configOf(world, { CONSOLE_PORT: '9000' })).console;
  expect([moved.command.at(-1), moved.ports[0].target, moved.ports[0].published]).toEqual(['9000', 9000, '9000']);
  expect(services.coordinator.restart).toBeUndefined();
  expect(services.worker).not.toHaveProperty('container_name');
  expect(services.renderer).toMatchObject({ profiles: ['render'], build: { target: 'renderer' } });
  expect(services.renderer.image).not.toBe(services.worker.image);
});

composeTest('the profile for OpenSearch serves the address that .env.example gives', async ({ world, expect }) => {
  const [, line] = /^#(WEFT_OPENSEARCH=.*)/m.exec(readFileSync(join(root, '.env.example'), 'utf8'));
  world.write('.env', line);
  const services = await configOf(world, {}, ['opensearch']);
  const { hostname, port } = new URL(services.indexer.environment.WEFT_OPENSEARCH);
  expect(services[hostname].ports).toMatchObject([{ host_ip: '127.0.0.1', target: Number(port) }]);
  expect(services.coordinator.depends_on[hostname].condition).toBe('service_healthy');
  expect(services.indexer).not.toHaveProperty('container_name');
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
  world.write('.env', 'WEFT_DELAY=50ms\nWEFT_SEEDS=\nWEFT_WORKERS=1\nWEFT_PROXY=http://127.0.0.1:1\n');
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
  expect(await stack.cli('export', '--format', 'files', '--out', 'notes/')).toMatchObject({ code: 0 });
  expect(readdirSync(world.path('notes'))).toHaveLength(10);
  expect(await stack.cli('export', '--out=/no-mount/a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('vanish'),
  });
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

composeTest('workers reach the demo past the proxy of the variables', async ({ world, expect }) => {
  world.write('.env', 'HTTP_PROXY=http://proxy.test:3128\nNO_PROXY=own.test\n');
  const { worker, coordinator } = await configOf(world);
  bypassProxy(worker.environment, worker.environment.DEMO_HOST);
  const urls = [coordinator.environment.DEMO_SITE, 'http://own.test/', 'http://other.test/'];
  expect(urls.map(createProxyChooser([], worker.environment)).map(Boolean)).toEqual([false, false, true]);
});

composeTest('a crawl goes on after a reboot, and gives way to the next one', async ({ world, expect }) => {
  const site = await world.site(tree(1000));
  world.write(
    '.env',
    `WEFT_SEEDS=${site.url}\nWEFT_NAME=first\nWEFT_DELAY=200ms\nWEFT_NO_INDEX=true\nWEFT_WORKERS=1\n`,
  );
  const stack = await Stack.of(world);
  await stack.up('coordinator');
  await until(() => site.paths().length > 0);
  await stack.down();
  const before = site.paths().length;
  expect([stack.services.redis.restart, stack.services.worker.restart]).toEqual(['unless-stopped', 'unless-stopped']);
  await stack.up('worker');
  await until(() => site.paths().length > before);
  const next = await stack.cli('coordinator', '--keep-running', '--name', 'second', '--max-pages', '1');
  expect(next.stderr).toContain('Stopped first');
  expect(JSON.parse((await stack.cli('status', 'first', '--json')).stdout).state).toBe('stopped');
});
