import { randomBytes } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openCrawl } from '../../../apps/library/stored.ts';
import { diffCrawls } from '../../../libs/export/diff/index.ts';
import { exportCrawl } from '../../../libs/export/index.ts';
import { BLANK_RECORD } from '../../../libs/model/index.ts';
import { rebuildIndex } from '../../../libs/search/indexing/index.ts';
import {
  ArchiveWriter,
  findRecord,
  listLogs,
  mendFiles,
  noteCommittedLengths,
  readRecords,
  takeDamage,
  writeVoidList,
} from '../../../libs/storage/index.ts';
import { scratchFolder, storedCrawl, storePages } from '../../support/stored.ts';

const PAGES = [0, 1, 2, 3].map((at) => ({ url: `http://a.test/${at}`, body: `<p>heron ${at}</p>` }));

async function crawlToDamage() {
  const folder = await storedCrawl(PAGES);
  const log = folder.pathOf((await listLogs(folder))[0].file);
  const warc = folder.pathOf((await folder.list('warc'))[0].file);
  const starts = [...readFileSync(log, 'latin1').matchAll(/^\{/gm)].map(({ index }) => index);
  return { folder, log, warc, starts };
}

const overwrite = (path, from, to, byte = 0) => writeFileSync(path, readFileSync(path).fill(byte, from, to));

async function pagesOf(records) {
  let pages = '';
  for await (const { url } of records) pages += url.at(-1);
  return pages;
}

test.each([
  ['zeros in a line', ({ log, starts }) => overwrite(log, starts[1] + 5, starts[1] + 50), '023', 1],
  ['text over two lines', ({ log, starts }) => overwrite(log, starts[1] - 50, starts[1] + 50, 'x'), '23', 0],
  ['zeros up to a whole line', ({ log, starts }) => overwrite(log, starts[1], starts[2]), '023', 1],
  ['a bad last line', ({ log, starts }) => overwrite(log, starts[3], starts[3] + 9), '012', 3],
  ['a lost end', ({ log, starts }) => truncateSync(log, starts[2] + 9), '01', 2],
  ['a missing log', ({ log }) => rmSync(log), '', 0],
])('%s is named, and the rest is read', async (_, harm, left, line) => {
  const crawl = await crawlToDamage();
  await noteCommittedLengths(crawl.folder);
  harm(crawl);
  const place = `${crawl.log} at byte ${crawl.starts[line]}.`;
  expect(await pagesOf(readRecords(crawl.folder))).toBe(left);
  expect(takeDamage(crawl.folder)).toContain(place);
  await findRecord(crawl.folder, '1');
  expect(takeDamage(crawl.folder)).toContain(place);
});

test('junk after the committed lines is no damage, even with void lines behind it', async () => {
  const { folder, log, starts } = await crawlToDamage();
  const uncommitted = { ...JSON.parse(readFileSync(log, 'utf8').slice(starts[3])), lease: 'lost' };
  appendFileSync(log, `\0\0\0\0\0\0\n${JSON.stringify(uncommitted)}\n\0\0\0\0\n{"kind":"pa`);
  await writeVoidList(folder, ['lost']);
  await noteCommittedLengths(folder);
  expect(await pagesOf(readRecords(folder))).toBe('0123');
  expect(takeDamage(folder)).toBeUndefined();
});

test('the library throws after the last page, and a diff calls no unreadable page gone', async () => {
  const { folder, log, starts } = await crawlToDamage();
  overwrite(log, starts[1], starts[1] + 9);
  const urls = [];
  const read = async () => {
    for await (const { url } of (await openCrawl('stored', { data: folder.pathOf('..') })).pages()) urls.push(url);
  };
  await expect(read()).rejects.toThrow(log);
  expect(urls).toHaveLength(3);
  const changes = [];
  for await (const { change } of diffCrawls(await storedCrawl(PAGES), folder, true)) changes.push(change);
  expect(changes).toEqual(['unknown']);
});

test.each([
  ['damaged', (warc) => overwrite(warc, statSync(warc).size - 60, statSync(warc).size - 20), 4],
  ['missing', rmSync, 1],
])('a %s WARC file is named once the other pages are exported or indexed', async (_, harm, left) => {
  const { folder, warc } = await crawlToDamage();
  await storePages(folder, [{ url: 'http://a.test/4', body: '<p>egret</p>' }]);
  harm(warc);
  const out = await scratchFolder();
  for (const format of ['files', 'markdown', 'warc', 'wacz', 'links']) {
    await expect(exportCrawl(folder, { format }, { path: join(out, format), overwrite: false })).rejects.toThrow(warc);
  }
  expect(readdirSync(out)).toHaveLength(5);
  expect(readdirSync(join(out, 'files'))).toHaveLength(left);
  await rebuildIndex(folder);
  expect(takeDamage(folder)).toContain(warc);
});

test.each(['files', 'warc'])('damage deep in a large body costs the %s export that body alone', async (format) => {
  const large = { url: 'http://a.test/large', type: 'application/zip', body: randomBytes(20 << 20) };
  const folder = await storedCrawl([large, ...PAGES]);
  const warc = folder.pathOf((await folder.list('warc'))[0].file);
  overwrite(warc, 15 << 20, (15 << 20) + 9);
  const path = join(await scratchFolder(), 'out');
  await expect(exportCrawl(folder, { format }, { path, overwrite: false })).rejects.toThrow(warc);
  expect(statSync(path).size).toBeLessThan(100_000);
});

test('mending reads only the end of a long log, and keeps the lines of a missing WARC file', async () => {
  const { folder, log, warc } = await crawlToDamage();
  const whole = readFileSync(log, 'utf8').repeat(5000);
  const [, writer] = /log\/(.*)-\d+\.jsonl/.exec(log);
  writeFileSync(log, `${whole}{"kind":"pa`);
  const lines = vi.spyOn(folder, 'lines');
  await mendFiles(folder, writer);
  expect(statSync(log).size).toBe(whole.length);
  expect(Math.min(...lines.mock.calls.map(([, start]) => start))).toBeGreaterThan(whole.length - 300_000);
  truncateSync(warc, 0);
  await mendFiles(folder, writer);
  expect(statSync(log).size).toBe(whole.length);
});

test('a log rotates by its own size, with nothing in its WARC file', async () => {
  const folder = await storedCrawl([]);
  const writer = new ArchiveWriter(folder, { writer: 'w', compress: true, software: 'weft', rotateBytes: 5000 });
  const refusal = { kind: 'refusal', key: '1', record: { ...BLANK_RECORD, url: 'x'.repeat(5000) }, records: [] };
  const write = () => writer.write([refusal], { lease: 'l', leasedAt: 1 });
  expect([await write(), await write()]).toEqual(['log/w-00001.jsonl', 'log/w-00002.jsonl']);
  await writer.close();
});
