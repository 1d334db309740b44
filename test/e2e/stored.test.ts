// test/fixtures/stored holds crawls that releases stored, each stopped half way. Never change one: add another.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { links, plain, redirect, tree, treePaths } from '../support/site.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { jsonLines, root, test } from '../support/world.ts';

const stored = join(root, 'test/fixtures/stored');

/** The site as it is now. When the crawls were stored, /2 answered 500, and a worker was killed on /4. */
const routes = {
  ...tree(40, 3),
  '/robots.txt': plain('User-agent: *\nDisallow: /private'),
  '/': {
    headers: { 'set-cookie': 'visit=1' },
    body: links('/1', '/2', '/3', '/moved', '/private', 'mailto:a@site.example'),
  },
  '/moved': redirect('/3'),
};

test.for(readdirSync(stored))('%s exports, searches and resumes', async (name, { world }) => {
  cpSync(join(stored, name), world.path('crawls', name), { recursive: true });
  const before = await world.pages();
  const done = before.filter(({ outcome }) => outcome === 'fetched').map(({ url }) => new URL(url).pathname);
  expect(done).toEqual(expect.arrayContaining(['/', '/1', '/3', '/moved']));
  expect(await world.status()).toMatchObject({ state: 'stopped', fetched: done.length, failed: 1, skipped: 2 });
  expect(jsonLines((await world.ok(`search ${name} links --json`)).stdout)).not.toEqual([]);

  const site = await world.site(routes, { host: '127.7.250.1', port: 18_471 });
  await world.ok('retry');
  await world.ok('crawl --delay 0');
  expect(site.paths()).toEqual(treePaths(40).filter((path) => !done.includes(path)));
  expect(site.log.at(-1).headers.cookie).toBe('visit=1');
  await expectWhole(world, name, urlsOf([site], [...treePaths(40), '/moved']));
  expect(jsonLines((await world.ok('rank --top 0 --json')).stdout)).toHaveLength(40);
});
