import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { BLANK_RECORD, fingerprint } from '../../../libs/model/index.ts';
import {
  ArchiveWriter,
  CrawlFolder,
  digestOf,
  exchangeRecords,
  mendFiles,
  packRecord,
  readRecords,
  readStoredResponse,
  writeVoidList,
} from '../../../libs/storage/index.ts';
import { warcRecords } from '../../support/cluster.ts';

async function archive(settings) {
  const data = mkdtempSync(join(tmpdir(), 'weft-test-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const folder = await CrawlFolder.create(data, 'c');
  return { folder, writer: new ArchiveWriter(folder, { writer: 'w', compress: true, software: 'weft', ...settings }) };
}

function page(path, title, kind = 'page') {
  const [url, body] = [`http://a.test/${path}`, Buffer.from(title)];
  const heads = { requestHead: Buffer.from('GET / HTTP/1.1\r\n\r\n'), head: Buffer.from('HTTP/1.1 200 OK\r\n\r\n') };
  const exchange = {
    url,
    date: '2026-01-01T00:00:00Z',
    address: '127.0.0.1',
    ...heads,
    body,
    digest: digestOf(body),
    truncated: null,
  };
  return {
    kind,
    key: fingerprint(url),
    record: { ...BLANK_RECORD, url, title },
    records: exchangeRecords(exchange, true),
  };
}

async function titles(folder, options) {
  const found = [];
  for await (const line of readRecords(folder, options))
    found.push(String((await readStoredResponse(folder, line)).content));
  return found;
}

test("readers drop void leases, then keep each URL's latest, which a refusal never hides", async () => {
  const { folder, writer } = await archive();
  await writer.write([page('a', 'a, second')], { lease: 'w.2', leasedAt: 2 });
  await writer.write([page('a', 'a, first'), page('b', 'b')], { lease: 'w.1', leasedAt: 1 });
  await writer.write([page('b', 'b, void'), page('c', 'c, void')], { lease: 'w.3', leasedAt: 3 });
  await writer.write(
    [page('a', 'a, refused', 'refusal'), page('d', 'd, refused', 'refusal'), page('e', 'e', 'sitemap')],
    { lease: 'w.4', leasedAt: 4 },
  );
  await writer.close();
  await writeVoidList(folder, ['w.3']);
  expect(await titles(folder)).toEqual(['a, second', 'b']);
  expect(await titles(folder, { refusals: true })).toEqual(['a, second', 'b', 'd, refused']);
});

test('files rotate at their size, and each starts with a warcinfo record', async () => {
  const { folder, writer } = await archive({ rotateBytes: 2000 });
  const names = [...'abcdefgh'];
  for (const name of names) await writer.write([page(name, name)], { lease: 'w.1', leasedAt: 1 });
  await writer.close();
  const firsts = (await warcRecords(folder.path)).filter(({ offset }) => offset === 0);
  expect(firsts.length).toBeGreaterThan(1);
  expect(firsts.map(({ type }) => type)).toEqual((await folder.list('warc')).map(() => 'warcinfo'));
  expect(await titles(folder)).toEqual(names);
});

test('a log that got further than its WARC file is cut back with it', async () => {
  const { folder, writer } = await archive();
  await writer.write([page('a', 'a')], { lease: 'w.1', leasedAt: 1 });
  const paths = ['warc/w-00001.warc.gz', 'log/w-00001.jsonl'].map((file) => folder.pathOf(file));
  const whole = paths.map((path) => readFileSync(path));
  await writer.write([page('b', 'b')], { lease: 'w.2', leasedAt: 2 });
  await writer.close();
  truncateSync(paths[0], readFileSync(paths[0]).length - 10);
  appendFileSync(paths[1], Buffer.alloc(100));
  await mendFiles(folder, 'w');
  expect(paths.map((path) => readFileSync(path))).toEqual(whole);
});

test('a record of any size and content unzips to itself', () => {
  for (const size of [0, 1, 20_000, 65_502, 65_503, 65_504, 235_000, 236_000, 1_000_000]) {
    const block = [Buffer.alloc(0), randomBytes(size)];
    expect(gunzipSync(packRecord({}, block, true)).equals(packRecord({}, block, false))).toBe(true);
  }
});

test('text is compressed, and what is compressed already is only stored', () => {
  const text = Buffer.from(Array.from({ length: 20_000 }, (_, at) => `<li>Item ${(at * at) % 9973}</li>`).join(''));
  const savedOf = (body) => 1 - packRecord({}, [body], true).length / packRecord({}, [body], false).length;
  const isStored = (body) => packRecord({}, [body], true).includes(body.subarray(0, 1000));
  expect(savedOf(text)).toBeGreaterThan(0.5);
  expect(savedOf(Buffer.concat([randomBytes(text.length), text]))).toBeGreaterThan(0.25);
  expect(isStored(gzipSync(text))).toBe(true);
});
