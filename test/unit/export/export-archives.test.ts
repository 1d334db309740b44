import { hash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { CDXIndexer, WARCParser } from 'warcio';
import yauzl from 'yauzl';
import { cdxjLine } from '../../../libs/export/archive/cdxj.ts';
import { surtOf } from '../../../libs/export/archive/surt.ts';
import { exportCrawl } from '../../../libs/export/index.ts';
import { LineSorter } from '../../../libs/export/line-sorter.ts';
import { CrawlFolder } from '../../../libs/storage/index.ts';
import { fixtureOf } from '../../compat/release.ts';
import { scratchFolder, storedCrawl, storePages } from '../../support/stored.ts';

const pages = [
  { url: 'https://www.z.test/B?y=1&x=2', body: '<title>防火墙</title><p>Text', depth: 1, gzip: true },
  { url: 'http://a.test:81/', body: '<title>Start</title>', sent: `Cookie: ${randomBytes(6000).toString('hex')}\r\n` },
  { url: 'http://a.test/a.warc', body: 'WARC/1.1\r\n\x1f\x8b\x08', type: 'text/plain', sent: 'X: WARC/1.1\r\n' },
  { url: 'http://a.test/gone', body: 'No', status: 404 },
];

async function exported(name, options, compress) {
  const stale = { url: pages[0].url, body: 'Stale' };
  const folder = await storedCrawl([stale, { url: 'http://dead.test/', outcome: 'failed', reason: 'timeout' }], {
    compress,
  });
  await storePages(folder, pages, compress);
  const path = join(await scratchFolder(), name);
  expect(await exportCrawl(folder, options, { path, overwrite: false })).toMatchObject({
    count: pages.length,
    incomplete: {},
  });
  return readFile(path);
}

async function expectPages(warc) {
  const records = [];
  for await (const record of new WARCParser([warc])) records.push({ record, content: await record.contentText() });
  expect(records.map(({ record }) => record.warcType)).toEqual([
    'warcinfo',
    ...pages.flatMap(() => ['request', 'response']),
  ]);
  for (const [n, { url, body }] of pages.entries()) {
    const [{ record: request }, { record: response, content }] = records.slice(1 + 2 * n);
    expect([request.warcTargetURI, response.warcTargetURI, content]).toEqual([url, url, body]);
    expect(request.warcHeader('WARC-Concurrent-To')).toBe(response.warcHeader('WARC-Record-ID'));
  }
}

async function unzip(bytes) {
  const zip = await promisify(yauzl.fromBuffer)(bytes, {});
  const entries = [];
  await new Promise((resolve) => zip.on('entry', (entry) => entries.push(entry)).on('end', resolve));
  const files = {};
  for (const entry of entries) {
    const content = await buffer(await promisify(zip.openReadStream).call(zip, entry));
    files[entry.fileName] = { content, stored: entry.compressionMethod === 0 };
  }
  return files;
}

const linesOf = ({ content }) => String(content).trimEnd().split('\n');

describe.each([true, false])('from a crawl with compress %s', (compress) => {
  test.each([
    ['out.warc.gz', '\x1f\x8b'],
    ['out.warc', 'WA'],
  ])('%s holds each URL once, with its request', async (name, magic) => {
    const warc = await exported(name, { format: 'warc' }, compress);
    expect(warc.toString('latin1', 0, 2)).toBe(magic);
    await expectPages(warc);
  });

  test('a WACZ follows its specification', async () => {
    const files = await unzip(await exported('out.wacz', { format: 'wacz', text: true }, compress));
    const { 'datapackage.json': manifest, 'datapackage-digest.json': digest, ...listed } = files;
    const hashOf = ({ content }) => `sha256:${hash('sha256', content)}`;
    expect(JSON.parse(digest.content)).toEqual({ path: 'datapackage.json', hash: hashOf(manifest) });
    expect(JSON.parse(manifest.content)).toMatchObject({
      profile: 'data-package',
      wacz_version: '1.1.1',
      mainPageUrl: 'http://a.test:81/',
      resources: Object.entries(listed).map(([path, file]) => ({
        name: path.split('/')[1],
        path,
        hash: hashOf(file),
        bytes: file.content.length,
      })),
    });

    const ts = '2026-01-02T03:04:05.678Z';
    expect(linesOf(files['pages/pages.jsonl']).map((line) => JSON.parse(line))).toEqual([
      { format: 'json-pages-1.0', id: 'pages', title: 'All Pages', hasText: true },
      { url: pages[2].url, ts, title: 'WARC/1.1', text: 'WARC/1.1' },
      { url: pages[1].url, ts, title: 'Start', text: '' },
      { url: pages[0].url, ts, title: '防火墙', text: 'Text' },
    ]);

    const warc = files['archive/data.warc.gz'];
    expect(warc.stored).toBe(true);
    await expectPages(warc.content);

    const theirs = [];
    const indexer = new CDXIndexer({ format: 'cdxj' });
    for await (const entry of indexer.iterIndex([{ filename: 'data.warc.gz', reader: [warc.content] }])) {
      theirs.push(indexer.serialize(entry).trimEnd());
    }
    const read = (line) => {
      const [, key, time, json] = line.match(/^(\S+) (\d{14})\d* (.*)$/);
      const { url, digest, mime, status, offset, length, filename } = JSON.parse(json);
      return [key, time, url, digest.replace('sha256:', ''), mime, filename, ...[status, offset, length].map(Number)];
    };
    expect(linesOf(files['indexes/index.cdx']).map(read)).toEqual(theirs.sort().map(read));
  });
});

/** A WACZ's index, each line with the record that it points to. */
async function indexedRecords(folder) {
  const path = join(await scratchFolder(), 'out.wacz');
  await exportCrawl(folder, { format: 'wacz' }, { path, overwrite: false });
  const files = await unzip(await readFile(path));
  const entries = [];
  for (const line of linesOf(files['indexes/index.cdx'])) {
    const [, time, json] = line.match(/^\S+ (\d{14}) (.*)$/);
    const block = JSON.parse(json);
    const bytes = files['archive/data.warc.gz'].content.subarray(block.offset, block.offset + block.length);
    const record = await WARCParser.parse([bytes]);
    entries.push({ ...block, time, record, payload: Buffer.from(await record.readFully()) });
  }
  return entries;
}

test("a baseline crawl of 0.1.0 is indexed by its records' own dates, and no revisit answers 304", async () => {
  const entries = await indexedRecords(await CrawlFolder.find(fixtureOf('0.1.0', 'crawls'), 'refreshed'));
  for (const { time, record, status } of entries) {
    expect(time).toBe(record.warcDate.replace(/\D/g, '').slice(0, 14));
    expect(record.httpHeaders.statusCode).toBe(status);
  }
  const [original, revisit] = entries.filter(({ url }) => url.endsWith('/birds/heron'));
  expect(String(original.payload)).toContain('The heron stands');
  expect(revisit).toMatchObject({ mime: 'warc/revisit', status: 200, digest: original.digest });
  expect(revisit.record.warcRefersToDate).toBe(original.record.warcDate);
  expect(revisit.record.httpHeaders.headers.get('content-type')).toContain('text/html');
});

test('only the content codings that ReplayWeb.page undoes are left in an export', async () => {
  const body = Buffer.from('<title>Coded</title>');
  const codings = {
    br: [brotliCompressSync(body), 'br'],
    deflate: [deflateSync(body), null],
    gzip: [gzipSync(body), 'gzip'],
    'gzip, br': [brotliCompressSync(gzipSync(body)), null],
    'x-gzip': [gzipSync(body), null],
  };
  const coded = Object.entries(codings).map(([label, [bytes]], n) => ({
    url: `http://a.test/${n}`,
    body: bytes,
    received: `Content-Encoding: ${label}\r\n`,
  }));
  const entries = await indexedRecords(await storedCrawl(coded));
  for (const [n, [bytes, kept]] of Object.values(codings).entries()) {
    const { record, payload, digest } = entries[n];
    const { headers } = record.httpHeaders;
    expect([headers.get('content-encoding') ?? null, payload]).toEqual([kept, kept ? bytes : body]);
    expect(Number(headers.get('content-length'))).toBe(payload.length);
    expect([digest, record.warcPayloadDigest]).toEqual(Array(2).fill(`sha256:${hash('sha256', payload)}`));
  }
});

test.each([
  ['https://www2.Example.com/Docs/', 'com,example)/docs'],
  ['https://example.com./?', 'com,example)/'],
  ['http://127.0.0.1:81//a//b/%2E/c%2F..%2Fd', '1,0,0,127:81)/a/b/d'],
  ['http://a.test/%7Eme/%2541 %C3%85%23%', 'test,a)/~me/a%20%c3%85%23%25'],
  ['http://a.test/?b=%2F&a-b=1&a=2&a&A=1', 'test,a)/?a&a=1&a=2&a-b=1&b=/'],
  [`http://a.test/?PHPSESSID=${'a'.repeat(32)}&x=1`, 'test,a)/?x=1'],
  [`http://a.test/(S(${'a'.repeat(24)}))/page.aspx`, 'test,a)/page.aspx'],
])("%s has pywb's key %s", (url, key) => {
  expect(surtOf(url)).toBe(key);
});

test.each([
  ['application/json', '{"on":true,"ids":[1,null],"q":"a b"}', '&ids=1&ids.2_=none&on=true&q=a+b'],
  ['application/x-www-form-urlencoded', 'q=a+b%21', '&q=a%20b!'],
  ['multipart/form-data; boundary=B', '--B\r\nContent-Disposition: form-data; name="q"\r\n\r\na b\r\n--B--', '&q=a+b'],
  ['text/plain', 'hi', '&__wb_post_data=agk='],
  ['application/json', '', ''],
])("a POST of %s %j has pywb's key", async (contentType, body, ending) => {
  const response = { url: 'http://a.test/api/', date: '', method: 'POST', post: { contentType, body } };
  expect(await cdxjLine(response, {})).toContain(`test,a)/api?__wb_method=post${ending} `);
});

test.each([500, 20])('a line sorter sorts lines across files of %i characters', async (size) => {
  const lines = Array.from({ length: 1000 }, (_, n) => `墙 ${(n * 7919) % 400}`);
  const sorter = new LineSorter(join(await scratchFolder(), 'run'), size);
  for (const line of lines) await sorter.add(line);
  expect(await text(sorter.sorted())).toBe(`${lines.sort().join('\n')}\n`);
});
