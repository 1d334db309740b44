import { hash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { MACHINE_OPTIONS, parseOptions } from '../../../libs/config/index.ts';
import { BLANK_RECORD } from '../../../libs/model/index.ts';
import { openCatalog } from '../../../libs/search/catalog/index.ts';
import { indexLag, openIndexer } from '../../../libs/search/indexing/index.ts';
import {
  ArchiveWriter,
  listLogs,
  openFolder,
  readRecords,
  readStoredResponse,
  useAwsVariables,
} from '../../../libs/storage/index.ts';
import { crawlInStore, storePages } from '../../support/stored.ts';

const pagesOf = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => ({ url: `http://a.test/${from + at}`, body: `<p>heron ${from + at}</p>` }));
const isWarc = ({ key }) => key.includes('/warc/');

test('turns share objects, and a WARC object goes before its log', async () => {
  const { s3, folder } = await crawlInStore();
  const writer = new ArchiveWriter(folder, { writer: 'w', compress: false, software: 'weft' });
  const records = ['request', 'response'].map((type) => ({ type, bytes: Buffer.from(type) }));
  const write = (key) =>
    writer.write([{ kind: 'page', key: String(key), record: BLANK_RECORD, records }], { lease: 'l', leasedAt: 1 });
  expect(new Set(await Promise.all([1, 2, 3].map(write)))).toEqual(new Set(['log/w']));
  s3.onRequest = (request) => isWarc(request) && [403, 'AccessDenied'];
  await expect(write(4)).rejects.toThrow(/AccessDenied/);
  s3.onRequest = () => undefined;
  await write(4);
  expect(s3.requests.map(({ key }) => key.slice(`p/n/${folder.id}/`.length))).toEqual([
    ...['warc/w-00000001.warc', 'log/w-00000001.jsonl', 'warc/w-00000002.warc'],
    ...['warc/w-00000003.warc', 'log/w-00000003.jsonl'],
  ]);
});

test('a second listing finds what each writer added, without going through all the rest', async () => {
  const { s3, folder } = await crawlInStore();
  const add = (writer, from, to) => {
    for (let at = from; at < to; at++)
      s3.objects.set(`p/n/${folder.id}/log/${writer}-${String(at).padStart(8, '0')}.jsonl`, Buffer.from('\n'));
  };
  for (const writer of ['b', 'd', 'f']) add(writer, 0, 1100);
  expect(await listLogs(folder)).toHaveLength(3300);
  s3.listed = 0;
  for (const [writer, from, to] of [
    ['a', 0, 2],
    ['b', 1100, 1101],
    ['e', 0, 40],
    ['f', 1100, 1103],
  ])
    add(writer, from, to);
  const all = [...s3.objects.keys()].flatMap((key) => /log\/.*/.exec(key) ?? []).sort();
  expect((await listLogs(folder)).map(({ file }) => file)).toEqual(all);
  expect(s3.listed).toBeLessThan(300);
});

test('many small ranges take one request an object, and a range may cross blocks', async () => {
  const { s3, folder } = await crawlInStore();
  const large = { url: 'http://a.test/large', type: 'text/plain', body: '0123456789'.repeat(250_000) };
  await storePages(folder, pagesOf(200));
  await storePages(folder, [large], false);
  s3.requests.length = 0;
  const bodies = [];
  for await (const line of readRecords(folder)) bodies.push(String((await readStoredResponse(folder, line)).content));
  expect(bodies.join() === [...pagesOf(200), large].map(({ body }) => body).join()).toBe(true);
  expect(s3.requests.filter(isWarc)).toHaveLength(1 + 3);
});

test('the indexer reads each object once, and never takes an absent store for an unreadable page', async () => {
  const { s3, folder } = await crawlInStore();
  const indexer = await openIndexer(folder, { threads: 1 });
  await storePages(folder, pagesOf(3));
  await indexer.catchUp();
  await storePages(folder, pagesOf(2, 3));
  s3.onRequest = (request) => isWarc(request) && [503, 'ServiceUnavailable'];
  await expect(indexer.catchUp()).rejects.toThrow(/The store s3:\/\/pages is away \(ServiceUnavailable/);
  s3.onRequest = () => undefined;
  await indexer.catchUp();
  s3.requests.length = 0;
  await indexer.catchUp();
  await indexer.close();
  expect(s3.requests.map(({ query }) => query.get('prefix')?.split('/').at(-2))).toEqual(['log', 'void', 'compacted']);
  expect(await indexLag(folder)).toBe(0);
  const catalog = openCatalog(folder);
  onTestFinished(() => catalog.close());
  expect([...catalog.search('heron', { limit: 10 })]).toHaveLength(5);
});

test('a service that lacks the crawl is not taken for an empty crawl, and with no credentials it is not asked', async () => {
  const { s3, folder } = await crawlInStore();
  s3.objects.clear();
  await expect(openFolder(folder.pathOf('..'), 'n')).rejects.toThrow(/holds no crawl/);
  s3.requests.length = 0;
  useAwsVariables({ ...s3.env, AWS_SECRET_ACCESS_KEY: ' ' });
  await expect(openFolder(folder.pathOf('..'), 'n')).rejects.toThrow(/no credentials\). Set AWS_ACCESS_KEY_ID/);
  expect(s3.requests).toEqual([]);
});

test('a body that breaks off is asked for again, and the signature covers what is put', async () => {
  const { s3, folder } = await crawlInStore();
  await folder.put('void/a.txt', 'whole');
  expect(s3.requests[0].headers['x-amz-content-sha256']).toBe(hash('sha256', 'whole'));
  s3.onRequest = () => s3.requests.length === 2 && 'cut';
  expect(await folder.text('void/a.txt')).toBe('whole');
  expect(s3.requests).toHaveLength(3);
});

test.each([
  ['a web page', { body: '<!doctype html><meta charset=utf-8><p>Hello' }, /cannot be used \(.*Check AWS_ENDPOINT_URL/],
  ['other XML', { body: '<html></html>' }, /cannot be used \(.*Check AWS_ENDPOINT_URL/],
  ['a missing bucket', [404, 'NoSuchBucket'], /NoSuchBucket at 127.*Make the bucket/],
  ['a fault', [500, 'InternalError'], /is away \(InternalError at 127/],
])('%s in place of a listing is named', async (_, fault, message) => {
  const { s3, folder } = await crawlInStore();
  s3.onRequest = () => fault;
  await expect(listLogs(folder)).rejects.toThrow(message);
});

test.each(['pages', 's3://', 's3://key:secret@pages', 's3://pages/../other', 's3://pages/./a', 's3://pages//a'])(
  '%s is no store',
  (store) => {
    expect(() => parseOptions(MACHINE_OPTIONS, { store })).toThrow(/^--store: this is not a store's address/);
  },
);
