import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkName, storeOptions } from '../../../libs/config/index.ts';
import { withLatestBaseline } from '../../../libs/control/coordinator/latest-baseline.ts';
import { givenSeeds } from '../../../libs/control/index.ts';
import { CrawlFolder, noteEnding, storeSeeds } from '../../../libs/storage/index.ts';
import { scratchFolder } from '../../support/stored.ts';

const SITE = 'https://a.example/';

/** Crawls from the oldest to the newest. Gives a function that resolves `latest` among them. */
async function series(...crawls) {
  const data = await scratchFolder();
  for (const [at, { name, seed = SITE, endedBy = 'complete', baseline }] of crawls.entries()) {
    mkdirSync(join(data, name));
    const manifest = { format: 1, id: `id${at}`, createdAt: new Date(at * 1000).toISOString() };
    writeFileSync(join(data, name, 'weft.json'), JSON.stringify(manifest));
    const folder = await CrawlFolder.find(data, name);
    await storeSeeds(folder, (await givenSeeds({ seeds: [seed] }, console)).rows);
    await storeOptions(folder, { baseline });
    await noteEnding(folder, endedBy);
  }
  return ({ seed, fresh, ...given } = {}) =>
    withLatestBaseline({ data, fresh, given: { baseline: 'latest', ...given } }, seed);
}

test('latest is the newest finished crawl with such a name, or else with that seed', async () => {
  const latest = await series(
    { name: 'site-9' },
    { name: 'site-2026-01-31', baseline: 'site-9' },
    { name: 'site-11', endedBy: null, baseline: 'site-9' },
    { name: 'sites', seed: 'https://b.example/' },
  );
  expect(await latest({ name: 'site-{date}' })).toMatchObject({ baseline: 'site-2026-01-31' });
  expect(await latest({ seed: 'https://b.example/' })).toEqual({
    name: checkName('b.example-{date}'),
    baseline: 'sites',
  });
  await expect(latest()).rejects.toThrow('crawls of several sites');
  expect(await latest({ name: 'site-11' })).toMatchObject({ baseline: 'site-9' });
  expect(await latest({ name: 'site-9' })).toEqual({ name: 'site-9' });
  expect(await latest({ name: 'site-2026-01-31', fresh: 'keep' })).toMatchObject({ baseline: 'site-9' });
});

test('the first crawl of a series has no baseline, and needs a seed', async () => {
  const latest = await series({ name: 'other' });
  expect(await latest({ name: 'news-1', seed: SITE, revisit: 'seeds' })).toEqual({ name: 'news-1' });
  await expect(latest({ name: 'news-1' })).rejects.toThrow('finds no finished crawl');
  expect(await latest()).toMatchObject({ baseline: 'other' });
});

test('a crawl that is called latest is meant as such', async () => {
  expect(await (await series({ name: 'latest' }, { name: 'site' }))()).toEqual({ baseline: 'latest' });
});
