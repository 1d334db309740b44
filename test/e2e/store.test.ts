import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { serveS3 } from '../support/s3.ts';
import { tree, treePaths } from '../support/site.ts';
import { expectInStore, holdUpsOf } from '../support/stores.ts';
import { until } from '../support/until.ts';
import { urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';

test('a worker with no folder learns the store from Redis, and waits while it is away', async ({ world }) => {
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env);
  const [site] = await Promise.all([world.site(tree(30)), world.redis()]);
  const coordinator = world.start(`coordinator ${site.url} --name n --store s3://pages/p --delay 0 --no-index`);

  s3.onRequest = ({ key }) => key.endsWith('.probe') && [403, 'AccessDenied'];
  const refused = await world.run('worker n --data none --log-level warn');
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/^weft: The store .*AccessDenied.*\n$/)]);
  expect(site.log).toEqual([]);

  s3.onRequest = ({ method }) => method === 'PUT' && site.count('/1') > 0 && [503, 'SlowDown'];
  const worker = world.start('worker n --data none');
  await until(async () => /The store s3:\/\/pages is away/.test(await holdUpsOf(world, 'n')), { every: 1000 });
  s3.onRequest = () => undefined;

  expect([(await coordinator.ended).code, (await worker.ended).code]).toEqual([0, 0]);
  expect(existsSync(world.path('none'))).toBe(false);
  await expectInStore(world, { store: 's3://pages/p', name: 'n', objects: s3.objects }, urlsOf([site], treePaths(30)));
});
