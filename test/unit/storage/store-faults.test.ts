import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { sleep } from '../../../libs/base/index.ts';
import { CrawlFolder, listLogs, useAwsVariables } from '../../../libs/storage/index.ts';
import { Bucket } from '../../../libs/storage/store/bucket.ts';
import { crawlInStore } from '../../support/stored.ts';

const truncated = (inside) => ({
  body: `<ListBucketResult><IsTruncated>true</IsTruncated>${inside}</ListBucketResult>`,
});

test.each(['log', 'void'])('a listing of %s goes on past empty pages, and without a token', async (directory) => {
  const { s3, folder } = await crawlInStore();
  const files = [1, 2, 3].map((number) => `${directory}/w-${number}`);
  for (const file of files) await folder.put(file, '\n');
  const first = `p/n/${folder.id}/${files[0]}`;
  const replies = [
    truncated(`<Contents><Key>${first}</Key></Contents>`),
    truncated(`<NextContinuationToken>${first}a</NextContinuationToken>`),
    truncated(`<NextContinuationToken>${first}b</NextContinuationToken>`),
  ];
  s3.onRequest = () => replies.shift();
  expect((await folder.list(directory)).map(({ file }) => file)).toEqual(files);
});

test.each(['', '<NextContinuationToken>a</NextContinuationToken>'])(
  'a listing that leads nowhere fails',
  async (end) => {
    const { s3, folder } = await crawlInStore();
    s3.onRequest = () => truncated(end);
    await expect(listLogs(folder)).rejects.toThrow(/its listing breaks off/);
  },
);

test('SlowDown is waited out, past the tries of the SDK', async () => {
  const { s3, folder } = await crawlInStore();
  s3.onRequest = () => s3.requests.length % 5 !== 0 && [503, 'SlowDown'];
  await folder.put('void/a.txt', 'whole');
  expect(await folder.text('void/a.txt')).toBe('whole');
  expect(s3.requests).toHaveLength(10);
});

test('a range that is answered with the whole object is read', async () => {
  const { s3, folder } = await crawlInStore();
  const body = Buffer.from(Array.from({ length: 400_000 }, (_, at) => at).join());
  s3.onRequest = () => ({ body });
  expect((await folder.slice('warc/a', 1_000_000, 1_500_000)).equals(body.subarray(1_000_000, 2_500_000))).toBe(true);
  expect(String(await folder.slice('warc/a', body.length - 6, 100))).toBe('399999');
});

test('each worker probes with a key of its own', async () => {
  const { s3, folder } = await crawlInStore();
  for (const each of [folder, CrawlFolder.inStore('.', folder, folder.store)]) await each.s3.probe();
  expect(new Set(s3.requests.filter(({ method }) => method === 'PUT').map(({ key }) => key)).size).toBe(2);
});

test('an upload outlasts its time limit while it moves, and is aborted once it stands', async () => {
  const aborted = [];
  const server = createServer(async (request, response) => {
    if (request.url.includes('stands')) return aborted.push(once(request.resume().socket, 'close'));
    for await (const chunk of request) await sleep(chunk.length / 60);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const keys = { AWS_ACCESS_KEY_ID: 'key', AWS_SECRET_ACCESS_KEY: 'secret' };
  useAwsVariables({ ...keys, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` });
  const bucket = new Bucket('s3://pages');
  await bucket.put('moves', Buffer.alloc(120_000), 100);
  await expect(bucket.put('stands', 'bytes', 1000)).rejects.toThrow(/is away \(no answer/);
  expect(await Promise.all(aborted)).toHaveLength(1);
});

test('the parts of an upload that fails are dropped', async () => {
  const { s3, folder } = await crawlInStore();
  const bytes = Buffer.alloc(17 << 20);
  const source = { length: bytes.length, chunks: () => [bytes] };
  const begun = { body: '<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>' };
  s3.onRequest = ({ method }) => ({ POST: begun, PUT: [403, 'AccessDenied'] })[method];
  await expect(folder.s3.upload('seeds/large', source)).rejects.toThrow(/AccessDenied/);
  expect(s3.requests.filter(({ method }) => method === 'DELETE').map(({ query }) => query.get('uploadId'))).toEqual([
    'u',
  ]);
});
