import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { copyCheckout, succeed } from '../support/programs.ts';
import { tree, treePaths } from '../support/site.ts';
import { jsonLines, test } from '../support/world.ts';

/** With the checkout gone, the installed command crawls, indexes and exports. */
async function expectWorking(world, weft) {
  rmSync(world.path('clone'), { recursive: true });
  const site = await world.site(tree(10));
  await succeed(world, [weft, 'crawl', site.url, '--delay', '0']);
  expect(site.paths()).toEqual(treePaths(10));
  expect(jsonLines((await succeed(world, [weft, 'export'])).stdout)).toHaveLength(10);
  expect(jsonLines((await succeed(world, [weft, 'rank', '--json', '--top', '0'])).stdout)).toHaveLength(10);
}

async function repository(world) {
  const cwd = copyCheckout(world.path('clone'));
  const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@site.example', '-c', 'commit.gpgsign=false'];
  for (const args of ['init -q', 'add -A', 'commit -qm all'])
    await succeed(world, [...git, ...args.split(' ')], { cwd });
  return `git+file://${cwd}`;
}

test('installs from the tarball that a fresh clone packs', async ({ world }) => {
  await succeed(world, ['npm', 'pack', '--pack-destination', world.dir], { cwd: copyCheckout(world.path('clone')) });
  const tarball = readdirSync(world.dir).find((name) => name.endsWith('.tgz'));
  await succeed(world, ['npm', 'install', '--global', '--prefix', world.path('global'), world.path(tarball)]);
  await expectWorking(world, world.path('global/bin/weft'));
});

test('installs into a project from a git URL', async ({ world }) => {
  mkdirSync(world.path('project'));
  world.write('project/package.json', '{}');
  await succeed(world, ['npm', 'install', await repository(world)], { cwd: world.path('project') });
  await expectWorking(world, world.path('project/node_modules/.bin/weft'));
});

test('installs globally from a git URL', async ({ world }) => {
  await succeed(world, ['npm', 'install', '--global', '--prefix', world.path('global'), await repository(world)]);
  await expectWorking(world, world.path('global/bin/weft'));
});
