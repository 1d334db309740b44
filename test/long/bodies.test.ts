// Bodies that are too large for memory, cut off or undecodable, from the socket to the exports.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openCrawl } from '../../apps/library/stored.ts';
import { serveS3 } from '../support/s3.ts';
import { links } from '../support/site.ts';
import { World } from '../support/world.ts';

const world = new World();
const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const file = randomBytes(9e6);
const longPage = Buffer.from(`<title>long</title>${' '.repeat(3e6)}${links('/after-long')}`);
const html = { 'content-type': 'text/html' };
const zipped = { ...html, 'content-encoding': 'gzip' };
const pageTo = (path) => `<!-- ${randomBytes(2000).toString('hex')} -->${links(path)}`;

/** The first answer breaks off, and the next is whole. */
const cutOnce = (path, cut) => (request) =>
  request.earlier > 0 ? pageTo(path) : void cut(request.response, pageTo(path));

const cuts = {
  '/reset': (response, body) => response.writeHead(200, html).write(body.slice(0, 999), () => response.destroy()),
  '/stall': (response, body) => response.writeHead(200, html).write(body.slice(0, 999)),
  '/gzip': (response, body) => response.writeHead(200, zipped).end(gzipSync(body).subarray(0, 999)),
};

let site;
let troubled;
let s3;
let pages;
const recordOf = (path, records = pages) => records.find(({ url }) => new URL(url).pathname === path);

beforeAll(async () => {
  s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env);
  const download = { headers: { 'content-type': 'application/zip' }, body: file };
  site = await world.site({
    '/': links('/file.zip', '/same.zip', '/long', '/noise', '/bomb'),
    '/file.zip': ({ headers }) =>
      headers['if-none-match'] ? { status: 304 } : { ...download, headers: { ...download.headers, etag: '"1"' } },
    '/same.zip': download,
    '/long': { headers: zipped, body: gzipSync(longPage) },
    '/bomb': { headers: zipped, body: gzipSync(Buffer.alloc(3e7, ' ')) },
    '/noise': { headers: { 'content-encoding': 'compress' }, body: file.subarray(0, 5000) },
    '*': links(),
  });
  const cutRoutes = Object.entries(cuts).map(([path, cut]) => [path, cutOnce(`/after${path}`, cut)]);
  troubled = await world.site({ '/': links(...Object.keys(cuts)), ...Object.fromEntries(cutRoutes), '*': links() });
  const plugin = 'export const extract = (page) => ({ fields: { size: page.bytes.length } });';
  world.write('size.mjs', plugin);
  await Promise.all([
    world.crawl(`${site.url} --name first --plugins ./size.mjs`),
    world.crawl(`${troubled.url} --name cut --timeout 3s`),
  ]);
  pages = await world.pages('first');
});

afterAll(() => world.close());

test('large bodies are read whole, by steps, plug-ins and the library, and leave no file behind', async () => {
  expect(recordOf('/file.zip')).toMatchObject({ digest: digestOf(file), truncated: false, fields: { size: 9e6 } });
  expect(recordOf('/long')).toMatchObject({ contentDigest: digestOf(longPage), title: 'long' });
  expect(recordOf('/after-long').status).toBe(200);
  const crawl = await openCrawl('first', { data: world.path('crawls') });
  expect(digestOf(await crawl.body(recordOf('/file.zip')))).toBe(digestOf(file));
  expect(readdirSync(world.path('crawls/first')).filter((name) => name.includes('spool'))).toEqual([]);
});

test('the exports have them byte for byte', async () => {
  await Promise.all([
    world.ok('export first --format files --names url --out files'),
    world.ok('export first --format warc --out plain.warc'),
    world.ok('export first --format warc --out packed.warc.gz'),
  ]);
  const [host] = readdirSync(world.path('files'));
  expect(readFileSync(world.path('files', host, 'file.zip')).equals(file)).toBe(true);
  expect(readFileSync(world.path('files', host, 'long.html')).equals(longPage)).toBe(true);
  expect(readFileSync(world.path('files', host, 'bomb.html')).length).toBe(recordOf('/bomb').contentCutAt);
  expect(recordOf('/bomb').contentCutAt).toBe(1e7);
  expect(readFileSync(world.path('plain.warc')).includes(file)).toBe(true);
  expect(gunzipSync(readFileSync(world.path('packed.warc.gz'))).includes(file)).toBe(true);
});

test('a baseline knows them to be unchanged, by a 304 or by their bytes', async () => {
  await world.crawl(`${site.url} --name second --baseline first --plugins ./size.mjs`);
  const again = await world.pages('second');
  for (const path of ['/file.zip', '/same.zip']) {
    expect(recordOf(path, again)).toMatchObject({
      original: { crawl: 'first' },
      digest: digestOf(file),
      fields: { size: 9e6 },
    });
  }
});

test('they go to a store in parts, and come back', async () => {
  await world.crawl(`${site.url}same.zip --name stored --store s3://pages/p`);
  expect(s3.requests.filter(({ query }) => query.has('partNumber'))).toHaveLength(2);
  await world.ok('export stored --format files --out fetched');
  expect(readFileSync(world.path('fetched/same.zip')).equals(file)).toBe(true);
});

test('a body that cannot be decoded fails with its cause, and is never text', async () => {
  const record = recordOf('/noise', await world.pages('first --text'));
  expect(record).toMatchObject({ reason: 'undecodable', detail: expect.stringContaining('compress'), text: null });
  const crawl = await openCrawl('first', { data: world.path('crawls') });
  await expect(crawl.body(record)).rejects.toThrow(/cannot be decoded/);
});

test.each(Object.keys(cuts))('a body that is cut once is asked for again: %s', (path) => {
  expect([troubled.count(path), troubled.count(`/after${path}`)]).toEqual([2, 1]);
});
