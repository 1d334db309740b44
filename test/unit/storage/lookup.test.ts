import { readFile, writeFile } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import { fingerprint, keyOf } from '../../../libs/model/index.ts';
import { findPosts, findRecord, takeDamage, updateLookup, writeVoidList } from '../../../libs/storage/index.ts';
import { at, capture, newCrawl } from '../../support/indexed.ts';
import { compactFolder, writeTurn } from '../../support/rounds.ts';
import { crawlInStore } from '../../support/stored.ts';

const line = (path, title, record) => capture(at(path), null, { title, ...record });
/** Enough to be worth an index. */
const filler = (from, count = 120) =>
  Array.from({ length: count }, (_, n) => line(`/filler/${from + n}`, 'x'.repeat(10_000)));
const titleOf = async (folder, path) => (await findRecord(folder, fingerprint(at(path))))?.title;

/** How many bytes of the logs an action reads. */
async function bytesRead(folder, action) {
  const spy = vi.spyOn(folder, 'chunks');
  await action();
  const bytes = spy.mock.calls.reduce((sum, [, start, end]) => sum + end - start, 0);
  spy.mockRestore();
  return bytes;
}

test('pages, refused links and POSTs are found without reading the logs, also after a compaction', async () => {
  const { folder } = await newCrawl();
  const post = (body) => {
    const sent = { contentType: 'application/json', body };
    return { ...line('/api', body, { post: sent }), key: keyOf({ url: at('/api'), post: sent }) };
  };
  await writeTurn(folder, [line('/a', 'old'), line('/b', 'kept'), post('1'), ...filler(0), post('2')]);
  await writeTurn(folder, [line('/a', 'new'), line('/x', 'refused', { kind: 'refusal' })]);
  await writeTurn(folder, [line('/b', 'lost')], { lease: 'lost' });
  await updateLookup(folder);
  await writeVoidList(folder, ['lost']);
  await writeTurn(folder, [line('/c', 'since'), post('3')]);
  async function ask() {
    const titles = await Promise.all(['/a', '/b', '/c', '/x', '/never'].map((path) => titleOf(folder, path)));
    for await (const { title } of findPosts(folder, at('/api'))) titles.push(title);
    expect(titles).toEqual(['new', 'kept', 'since', 'refused', undefined, '1', '2', '3']);
  }
  expect(await bytesRead(folder, ask)).toBeLessThan(50_000);
  await compactFolder(folder);
  expect(await bytesRead(folder, ask)).toBeLessThan(50_000);
});

test('the first look-up in a large crawl builds the index, and one that is damaged is built anew', async () => {
  const { folder } = await newCrawl();
  await writeTurn(folder, [...filler(0, 900), line('/a', 'a')]);
  for (const spoil of [() => {}, () => writeFile(folder.pathOf('lookup.sqlite'), 'junk'.repeat(2000))]) {
    await spoil();
    expect(await titleOf(folder, '/a')).toBe('a');
    expect(await bytesRead(folder, () => titleOf(folder, '/a'))).toBeLessThan(5000);
  }
});

test('a log that was damaged or edited after it was indexed gives no wrong answer', async () => {
  const { folder } = await newCrawl();
  await writeTurn(folder, [line('/a', 'a'), line('/b', 'b'), line('/c', 'c'), ...filler(0)]);
  const path = folder.pathOf((await folder.list('log'))[0].file);
  const bytes = await readFile(path);
  await updateLookup(folder);
  await writeFile(path, bytes.fill(0, 0, 9));
  expect([await titleOf(folder, '/a'), takeDamage(folder)]).toEqual([undefined, expect.stringContaining('at byte 0')]);
  await updateLookup(folder);
  expect([await titleOf(folder, '/b'), takeDamage(folder)]).toEqual(['b', expect.stringContaining('at byte 0')]);
  for (const start of [bytes.indexOf('\n') + 1, bytes.indexOf('\n', bytes.indexOf('\n') + 1) + 1]) {
    await writeFile(path, bytes.subarray(start));
    expect([await titleOf(folder, '/c'), takeDamage(folder)]).toEqual(['c', undefined]);
    await updateLookup(folder);
  }
});

test('a look-up in a store lists and reads only a few of its objects', async () => {
  const { s3, folder } = await crawlInStore();
  const add = (number) => {
    const { kind, key, record } = line(`/${number}`, `page ${number}`);
    const text = `${JSON.stringify({ kind, key, lease: 'l', leasedAt: 1, ...record })}\n`;
    s3.objects.set(`p/n/${folder.id}/log/w-${String(number).padStart(8, '0')}.jsonl`, Buffer.from(text));
  };
  for (let number = 0; number < 100; number++) add(number);
  await updateLookup(folder);
  add(100);
  s3.listed = 0;
  expect([await titleOf(folder.reopen(), '/7'), await titleOf(folder.reopen(), '/100')]).toEqual([
    'page 7',
    'page 100',
  ]);
  expect(s3.listed).toBeLessThan(40);
});
