import { chmodSync, chownSync, existsSync, readdirSync, statSync } from 'node:fs';
import { composeTest, Stack } from '../support/compose.ts';
import { succeed } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { jsonLines } from '../support/world.ts';
import { buildImages } from './image.ts';

composeTest("the image runs the services, and the pages belong to the checkout's owner", async ({ world, expect }) => {
  const images = await buildImages(world);
  const image = images.last;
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

  expect([existsSync(`${image.home}/node_modules/playwright-core`), image.packages]).toEqual([false, []]);
  const withBrowser = images[stack.services.renderer.build.target];
  expect(withBrowser).toMatchObject({ user: 'node', packages: expect.arrayContaining(['chromium-headless-shell']) });
  const renderers = [stack.start('renderer', undefined, withBrowser)];
  await until(renderers[0].isHealthy, { every: 500 });
  // A crawl that has no use for them does not make them unhealthy.
  const plain = await world.site({ '/': { status: 503, headers: { 'retry-after': '600' } } });
  stack.start('cli', ['coordinator', plain.url, '--name', 'plain']);
  await until(() => plain.count('/') > 0);
  renderers.push(stack.start('renderer', undefined, withBrowser));
  await until(() => renderers[1].stderr.includes('Serving every crawl'));
  expect(await renderers[1].isHealthy()).toBe(true);
  const site = await world.site({ '/': `<body><script>document.title = 'By a ' + 'script'</script>` });
  expect(await stack.cli('coordinator', site.url, '--name', 'app', '--render', 'auto')).toMatchObject({ code: 0 });
  expect(jsonLines((await stack.cli('export', 'app')).stdout)).toMatchObject([{ title: 'By a script' }]);
  expect((await stack.down()).filter((line) => line.startsWith('renderer'))).toEqual(['renderer 0', 'renderer 0']);
});
