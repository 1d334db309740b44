import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openCrawl } from '../../../apps/library/index.ts';
import { parseSince, parseTime, settingsOf } from '../../../libs/config/index.ts';
import { diffContent, diffCrawls } from '../../../libs/export/diff/index.ts';
import { noteEnding } from '../../../libs/storage/index.ts';
import { compactFolder, version as loggedVersion, writeTurn } from '../../support/rounds.ts';
import { scratchFolder, storedCrawl } from '../../support/stored.ts';
import { day, version, watchedCrawl } from '../../support/versions.ts';
import { jsonLines } from '../../support/world.ts';

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

const pathOf = ({ url }) => new URL(url).pathname;

async function threeDays() {
  const { folder, revisit } = await watchedCrawl(['/fee', '/old', '/still'].map((path) => version(path, 'Five.')));
  await revisit(version('/fee', 'Six.', { change: 'changed', fetchedAt: day(2) }));
  await revisit(
    version('/fee', 'Seven.', { change: 'changed', fetchedAt: day(3) }),
    version('/new', 'New.', { change: 'added', fetchedAt: day(3) }),
    version('/old', 'Not found', { change: 'gone', status: 404, fetchedAt: day(3) }),
  );
  return { folder, revisit, crawl: await openCrawl(folder.name, { data: dirname(folder.path) }) };
}

test('changes come with their diffs, from a cursor or a time on', async () => {
  const { crawl } = await threeDays();
  const changes = await all(crawl.changes());
  expect(changes.map(({ cursor, ...rest }) => rest)).toEqual([
    { at: day(2), url: 'https://a.example/fee', change: 'changed', diff: '@@ -1,1 +1,1 @@\n-Five.\n+Six.\n' },
    { at: day(3), url: 'https://a.example/fee', change: 'changed', diff: '@@ -1,1 +1,1 @@\n-Six.\n+Seven.\n' },
    { at: day(3), url: 'https://a.example/new', change: 'added', diff: '@@ -0,0 +1,1 @@\n+New.\n' },
    { at: day(3), url: 'https://a.example/old', change: 'gone', diff: '@@ -1,1 +0,0 @@\n-Five.\n' },
  ]);
  expect(await all(crawl.changes({ since: changes[1].cursor }))).toEqual(changes.slice(2));
  expect(await all(crawl.changes({ since: new Date(day(3)) }))).toEqual(changes.slice(1));
});

test('following gives what comes later, past any batch, until the signal fires', async () => {
  const { crawl, revisit } = await threeDays();
  const stop = new AbortController();
  const paths = [];
  const added = Array.from({ length: 250 }, (_, at) => ({
    url: `https://a.example/${at}`,
    outcome: 'fetched',
    change: 'added',
  }));
  for await (const change of crawl.changes({ follow: true, diff: false, signal: stop.signal })) {
    if (paths.push(pathOf(change)) === 4) await revisit(...added);
    if (paths.length === 254) stop.abort();
  }
  expect(paths.slice(4)).toEqual(added.map(pathOf));
});

test('a list that is missing is built from the logs, and a version that is lost is named', async () => {
  const { crawl, folder } = await threeDays();
  await noteEnding(folder, 'max-time');
  for (const file of ['recrawl.sqlite', 'warc']) rmSync(folder.pathOf(file), { recursive: true });
  const diffs = [];
  const read = async () => {
    for await (const { diff } of crawl.changes()) diffs.push(diff);
  };
  await expect(read()).rejects.toThrow('damaged or missing');
  expect(diffs).toEqual([null, null, null, null]);
});

test("a page's history has each version, which can be read", async () => {
  const { crawl } = await threeDays();
  const { versions } = await crawl.history('https://a.example/fee');
  expect(await Promise.all(versions.map(crawl.text))).toEqual(['Five.', 'Six.', 'Seven.']);
  expect(await crawl.history('https://a.example/never')).toEqual({ versions: [], nextVisit: null });
});

test('an export gives the latest version, that at a time, or what came since', async () => {
  const { crawl, revisit } = await threeDays();
  const out = join(await scratchFolder(), 'out');
  let summary;
  async function texts(flags) {
    summary = await crawl.export({ out, overwrite: true, text: true, ...flags });
    const pages = jsonLines(readFileSync(out, 'utf8'));
    return Object.fromEntries(pages.map((page) => [pathOf(page), page.change === 'gone' ? 'gone' : page.text]));
  }
  expect(await texts({})).toEqual({ '/fee': 'Seven.', '/new': 'New.', '/old': 'gone', '/still': 'Five.' });
  expect(await texts({ at: day(2) })).toEqual({ '/fee': 'Six.', '/old': 'Five.', '/still': 'Five.' });
  expect((await all(crawl.pages({ at: day(2) }))).map(pathOf).sort()).toEqual(['/fee', '/old', '/still']);
  expect(await texts({ since: day(2), at: day(2) })).toEqual({ '/fee': 'Six.' });
  expect(Object.keys(await texts({ since: 0 }))).toHaveLength(4);
  expect(await texts({ since: summary.cursor })).toEqual({});
  expect(summary.leftOut).toEqual({ unchanged: 4 });
  // It was fetched before the cursor was given, and listed after.
  await revisit(version('/still', 'Moved.', { change: 'changed', fetchedAt: day(4) }));
  expect(await texts({ since: summary.cursor })).toEqual({ '/still': 'Moved.' });
  await expect(texts({ at: 'noon' })).rejects.toThrow('--at: "noon" is not a time');
  await expect(texts({ text: false, format: 'seeds', at: day(1) })).rejects.toThrow('--at does not apply to seeds');
  await expect(crawl.export({ out, format: 'files', sync: true, since: 0 })).rejects.toThrow('Leave out --since');
});

test('an export at a time reads compacted logs, and says when versions that it needs were dropped', async () => {
  const { crawl, folder } = await threeDays();
  const flags = { out: join(await scratchFolder(), 'out'), overwrite: true, at: day(2) };
  await compactFolder(folder);
  expect(await crawl.export(flags)).toEqual({ count: 3, leftOut: {}, incomplete: {} });
  await writeTurn(folder, [loggedVersion('/later', 'One.')]);
  await writeTurn(folder, [loggedVersion('/later', 'Two.')]);
  await compactFolder(folder, { retention: { versions: 1 } });
  expect(await crawl.export(flags)).toMatchObject({ historyWholeSince: expect.any(String) });
});

test('two crawls differ by content only where the compared text does', async () => {
  const earlier = await storedCrawl(['/same', '/fee', '/old', '/count'].map((path) => version(path, 'Five, 1 view.')));
  const later = await storedCrawl([
    version('/same', 'Five, 1 view.'),
    version('/fee', 'Six, 1 view.'),
    version('/count', 'Five, 2 view.'),
    version('/new', 'New.'),
  ]);
  const comparison = settingsOf({ compareIgnore: '\\d+ view' });
  expect(await all(diffContent(diffCrawls(earlier, later, true), { earlier, later }, comparison))).toEqual([
    { change: 'added', url: 'https://a.example/new', diff: '@@ -0,0 +1,1 @@\n+New.\n' },
    { change: 'changed', url: 'https://a.example/fee', diff: '@@ -1,1 +1,1 @@\n-Five, .\n+Six, .\n' },
    { change: 'gone', url: 'https://a.example/old', diff: '@@ -1,1 +0,0 @@\n-Five, .\n' },
  ]);
});

test('times and cursors are read as people write them', () => {
  expect(parseTime('2026-01-31')).toBe(new Date(2026, 0, 31).getTime());
  expect(parseTime('2026-01-31 08:30')).toBe(new Date(2026, 0, 31, 8, 30).getTime());
  expect(parseTime('2026-01-31T08:30+01:00')).toBe(Date.UTC(2026, 0, 31, 7, 30));
  expect(parseTime('2026-01-31T08:30:15.5Z')).toBe(Date.UTC(2026, 0, 31, 8, 30, 15, 500));
  expect(parseSince('7d').time).toBeLessThanOrEqual(Date.now() - 7 * 864e5);
  expect(parseSince('1769846412345')).toEqual({ cursor: 1769846412345 });
  for (const wrong of ['2026', '1769846412', '2026-02-30', '31.01.2026', 'yesterday', '']) {
    expect(() => parseSince(wrong)).toThrow('is not a cursor or a time');
  }
});
