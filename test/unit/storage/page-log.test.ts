import { appendFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { recent, skips } from '../../../apps/console/reader/logs.ts';
import { past } from '../../../apps/console/reader/past-rates.ts';
import { fingerprint } from '../../../libs/model/index.ts';
import { findRecord, followRecords, LogView, readRecords, writeVoidList } from '../../../libs/storage/index.ts';
import { at, capture, newCrawl, page } from '../../support/indexed.ts';

const titled = (path, title, record) => page(path, 'text', { title, ...record });

async function titlesOf(lines) {
  const titles = [];
  for await (const { title } of lines) titles.push(title);
  return titles;
}

test('a line waits for its lease to settle, without holding up the lines after it', async () => {
  const { folder, write } = await newCrawl();
  await write([titled('/a', 'commits late')], { lease: 'slow' });
  await write([titled('/b', 'never commits')], { lease: 'lost' });
  await write([titled('/c', 'committed')]);
  async function* views() {
    yield LogView.of(folder, async () => ['slow', 'lost']);
    yield LogView.of(folder, async () => ['lost']);
    // The lease leaves Redis for a void list while the view is being taken.
    yield LogView.of(folder, () => writeVoidList(folder, ['lost']).then(() => []));
    await write([titled('/c', 'fetched again')]);
    await write([titled('/a', 'older')], { writer: 'w2', leasedAt: 0 });
    yield LogView.of(folder, async () => []);
  }
  expect(await titlesOf(followRecords(views()))).toEqual(['committed', 'commits late', 'fetched again']);
});

test('a line that is written while Redis is asked waits for the next view', async () => {
  const { folder, write } = await newCrawl();
  await write([titled('/a', 'committed')]);
  async function* views() {
    yield LogView.of(folder, () => write([titled('/b', 'leased since')]).then(() => []));
  }
  expect(await titlesOf(followRecords(views()))).toEqual(['committed']);
});

test('junk is passed over, also where it is JSON', async () => {
  const { folder, write } = await newCrawl();
  const log = await write([titled('/a', 'a')]);
  await appendFile(folder.pathOf(log), 'null\n{"kind":"page"}\n\0\0\n{"torn');
  expect(await titlesOf(readRecords(folder))).toEqual(['a']);
});

test('of two refusals the earlier counts, wherever it lies', async () => {
  const { folder, write } = await newCrawl();
  const refusal = (title) => capture(at('/x'), null, { kind: 'refusal', title });
  await write([refusal('later')], { leasedAt: 1_800_000_000_000_002 });
  await write([refusal('earlier')], { leasedAt: 1_800_000_000_000_001 });
  expect(await titlesOf(readRecords(folder, { refusals: true }))).toEqual(['earlier']);
  expect((await findRecord(folder, fingerprint(at('/x')))).title).toBe('earlier');
});

test("the console's readers drop a lease once it is void", async () => {
  const { folder, write } = await newCrawl();
  await write([titled('/a', 'kept')]);
  const refusal = capture(at('/x'), null, { kind: 'refusal', reason: 'depth' });
  await write([titled('/b', 'lost'), refusal], { lease: 'lost' });
  const counts = async () => ({
    recent: (await recent(folder, { limit: 9 })).length,
    skips: (await skips(folder, { reason: 'depth', limit: 9, offset: 0 })).length,
    fetched: (await past(folder, { until: Date.now() }))[0].fetched,
  });
  expect(await counts()).toEqual({ recent: 2, skips: 1, fetched: 2 });
  await writeVoidList(folder, ['lost']);
  expect(await counts()).toEqual({ recent: 1, skips: 0, fetched: 1 });
});
