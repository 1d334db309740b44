import { chmodSync, chownSync, existsSync, readdirSync, statSync } from 'node:fs';
import { composeTest, Stack } from '../support/compose.ts';
import { succeed } from '../support/programs.ts';
import { buildImage } from './image.ts';

composeTest("the image runs the services, and the pages belong to the checkout's owner", async ({ world, expect }) => {
  const image = await buildImage(world);
  expect(image.user).toBe('node');
  expect(existsSync(`${image.home}/node_modules/vitest`)).toBe(false);
  expect((await succeed(world, [...image.entrypoint, ...image.command])).stdout).toContain('Usage: weft');

  const stack = await Stack.of(world, image);
  expect(stack.services.worker.volumes.map(({ target }) => target)).toEqual([
    `${image.workdir}/crawls`,
    `${image.workdir}/config`,
  ]);
  // Only root can stage what Docker does: a ./crawls of root's in the checkout of another.
  const owner = process.getuid() || 4321;
  if (process.getuid() === 0) chownSync(world.path('config'), owner, owner);
  chmodSync(world.dir, 0o1777);

  expect(await stack.crawl({ worker: 2 })).toMatchObject({ code: 0 });
  expect((await stack.cli('search', 'weft-demo', '织布机')).stdout).toContain('/zh/');
  const files = readdirSync(world.path('crawls'), { recursive: true });
  expect(files).toContain('weft-demo/index.sqlite');
  const owners = files.flatMap((file) => statSync(world.path('crawls', file), { throwIfNoEntry: false })?.uid ?? []);
  expect(new Set(owners)).toEqual(new Set([owner]));
});
