import { expect } from 'vitest';
import { tree, treePaths } from '../support/site.ts';
import { test } from '../support/world.ts';

test('fetches each page of a site once', async ({ world }) => {
  const site = await world.site(tree(50));
  expect(await world.crawl(site.url)).toMatchObject({ state: 'finished', endedBy: 'complete', fetched: 50 });
  expect(site.paths()).toEqual(treePaths(50));
  expect(await world.pages()).toHaveLength(50);
});
