import { existsSync, rmSync } from 'node:fs';
import { tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const startWorker = (world, name, flags = '') =>
  world.start(`worker ${flags}`.trim(), { env: { WEFT_HEALTH_FILE: world.path(name) } });

/** Waits for a check that starts from now to pass. */
function provesHealthy(world, name) {
  rmSync(world.path(name), { force: true });
  return until(() => existsSync(world.path(name)));
}

test.concurrent('an idle worker is healthy while it reaches Redis', async ({ world, expect }) => {
  const redis = await world.redis();
  const worker = startWorker(world, 'health');
  await provesHealthy(world, 'health');
  await redis.kill();
  await until(() => !existsSync(world.path('health')));
  await redis.start();
  await provesHealthy(world, 'health');
  expect(worker.code).toBeUndefined();
});

test.concurrent('during a crawl, only a worker on its roll is healthy', async ({ world, expect }) => {
  await world.redis();
  const site = await world.site(tree(100));
  startWorker(world, 'working');
  const lost = startWorker(world, 'lost', '--data elsewhere');
  await Promise.all([provesHealthy(world, 'working'), provesHealthy(world, 'lost')]);
  world.start(`coordinator ${site.url} --delay 10s`);
  await until(() => !existsSync(world.path('lost')) && site.paths().length > 0);
  await provesHealthy(world, 'working');
  expect(lost.stderr).toContain('is not in elsewhere');
});

test.concurrent('a health file that cannot be written is refused in one line', async ({ world, expect }) => {
  await world.redis();
  const { code, stderr } = await startWorker(world, 'no/such/folder').ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^weft: Cannot write to .*Correct WEFT_HEALTH_FILE\.\n$/);
});
