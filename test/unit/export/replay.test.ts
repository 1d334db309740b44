import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openCrawl } from '../../../apps/library/stored.ts';
import { storeOptions } from '../../../libs/config/index.ts';
import { Addresses } from '../../../libs/export/replay/addresses.ts';
import { serveReplay } from '../../../libs/export/replay/index.ts';
import { buildOn, CrawlFolder } from '../../../libs/storage/index.ts';
import { clientOf } from '../../support/console.ts';
import { crawlInStore, storedCrawl, storePages } from '../../support/stored.ts';

const JANUARY = '2026-01-01T00:00:00.000Z';
const MARCH = '2026-03-01T00:00:00.000Z';

async function served(folder) {
  const errors = [];
  const { url, close } = await serveReplay(folder, [0], { onError: (error) => errors.push(error) });
  onTestFinished(async () => {
    await close();
    expect(errors).toEqual([]);
  });
  const addresses = new Addresses(new URL(url).host);
  const { send } = clientOf(`http://127.0.0.1:${new URL(url).port}`);
  function ask(address, { method = 'GET', body = undefined, ...headers } = {}) {
    const { host, pathname, search } = new URL(address);
    return send(method, pathname + search, body, { ...headers, host });
  }
  const replayed = (target, time = 'latest') => addresses.replayed({ url: target, time });
  return { url, ask, replayed, get: (target, { time, ...rest } = {}) => ask(replayed(target, time), rest) };
}

test.each([
  'https://a.test/b?c#d',
  'http://127.0.0.1:81/',
  'https://[2001:db8::1]:8443/',
  'http://http.latest.x.localhost/',
])('%s has a host of its own in a replay, and comes back from it', (url) => {
  const addresses = new Addresses('x.localhost:1');
  const dated = { url, time: '20260101000000' };
  expect(addresses.original(addresses.replayed(dated))).toEqual(dated);
});

test('a response comes decoded, with its URLs in the replay, and with no header that leads out', async () => {
  const received =
    'Link: <https://c.test/>; rel=preconnect\r\nReport-To: x\r\nSet-Cookie: a=b\r\nRefresh: 9; url=//c.test/\r\n';
  const { get, replayed } = await served(
    await storedCrawl([
      { url: 'https://a.test/', body: '<a href="b"><a href="//b.test/">', gzip: true, received },
      { url: 'https://a.test/old', status: 301, body: '', received: 'Location: http://b.test/é#f\r\n' },
    ]),
  );
  const { text, headers } = await get('https://a.test/?utm_source=x');
  expect(text).toBe(`<script src="/.weft/page.js"></script><a href="b"><a href="${replayed('https://b.test/')}">`);
  expect(headers.refresh).toBe(`9; url=${replayed('https://c.test/')}`);
  expect([headers.link, headers['report-to'], headers['set-cookie']]).toEqual(Array(3).fill(undefined));
  expect((await get('https://a.test/old')).headers.location).toBe(replayed('http://b.test/%C3%A9#f'));
  expect((await get('http://a.test/')).status).toBe(200);
});

test.each([
  ['bytes=2-4', 206, '234'],
  ['bytes=8-', 206, '89'],
  ['bytes=-3', 206, '789'],
  ['bytes=7-99', 206, '789'],
  ['bytes=10-', 416, ''],
  ['bytes=0-1,4-5', 200, '0123456789'],
])('Range: %s answers %i', async (range, status, text) => {
  const { get } = await served(await storedCrawl([{ url: 'https://a.test/v', type: 'video/mp4', body: '0123456789' }]));
  expect(await get('https://a.test/v', { range })).toMatchObject({ status, text });
});

test('each URL is as it was at the time, in the crawl or its baseline', async () => {
  const page = (path, body, fetchedAt) => ({ url: `https://a.test/${path}`, type: 'text/plain', body, fetchedAt });
  const earlier = await storedCrawl([page('news', 'old', JANUARY), page('down', 'kept', JANUARY)]);
  const later = await CrawlFolder.create(dirname(earlier.path), 'later');
  await buildOn(later, earlier);
  const failure = { url: 'https://a.test/down', outcome: 'failed', reason: 'timeout' };
  await storePages(later, [page('news', 'new', MARCH), page('added', 'added', MARCH), failure]);
  const { get, ask, url } = await served(later);
  const textAt = async (path, time, more) => (await get(`https://a.test/${path}`, { time, ...more })).text;
  expect([await textAt('news'), await textAt('news', '20260201000000'), await textAt('down')]).toEqual([
    'new',
    'old',
    'kept',
  ]);
  expect(await textAt('added', '20260201000000')).toContain('first captured after');
  expect(await textAt('added', '20260201000000', { 'sec-fetch-dest': 'image' })).toBe('added');

  await storePages(later, [page('news', 'newest', '2026-05-01T00:00:00.000Z')]);
  expect([await textAt('news'), await textAt('news', '20260401000000')]).toEqual(['newest', 'new']);
  const { text: bar } = await ask(`${url}bar?path=/latest/https://a.test/news`);
  const times = [...bar.matchAll(/<li><a href="[^"]*?:\d+\/(\w+)/g)].map(([, time]) => time);
  expect(await Promise.all(times.map((time) => textAt('news', time)))).toEqual(['newest', 'new', 'old']);
});

test('what is missing says why, as text', async () => {
  const folder = await storedCrawl([
    { url: 'https://a.test/', body: 'Lost' },
    { url: 'https://a.test/no', reason: 'robots', detail: 'Disallow: /<b>' },
  ]);
  await rm(folder.pathOf('warc'), { recursive: true });
  const { get } = await served(folder);
  const reasonOf = async (path, options) => (await get(`https://a.test/${path}`, options)).headers['x-weft-missing'];
  expect(await get('https://a.test/no')).toMatchObject({
    status: 404,
    text: expect.stringContaining('Disallow: /&lt;b&gt;'),
  });
  expect(await reasonOf('')).toBe('unreadable');
  expect(await reasonOf('other')).toBe('never-met');
  expect(await reasonOf('other', { 'sec-fetch-dest': 'style' })).toBe('no-assets');
  expect(await reasonOf('', { method: 'DELETE' })).toBe('never-sent');
});

test('only its own names are answered, and a page only in the frame', async () => {
  const { get, ask, url, replayed } = await served(await storedCrawl([{ url: 'https://a.test/', body: 'Secret' }]));
  expect((await ask('http://stranger.test/')).status).toBe(403);
  expect((await ask(replayed('https://a.test/').replace('stored', 'other'))).status).toBe(403);
  expect((await ask(url.replace('stored.localhost', '127.0.0.1'))).headers.location).toBe(url);
  expect((await get('https://a.test/', { 'sec-fetch-dest': 'document' })).headers.location).toBe(
    `${url}latest/https://a.test/`,
  );
  expect((await get('https://a.test/', { 'service-worker': 'script' })).status).toBe(403);
  const allowedFor = async (origin) =>
    (await get('https://a.test/', { origin })).headers['access-control-allow-origin'];
  const { origin } = new URL(replayed('https://b.test/'));
  expect([await allowedFor(origin), await allowedFor('https://b.test')]).toEqual([origin, undefined]);
});

test('what a rendered page loaded is found by its request, whichever page stored it, also in a store', async () => {
  const { folder } = await crawlInStore();
  await storeOptions(folder, { render: 'always' });
  const resources = [
    { url: 'https://a.test/api', sent: 'one', body: '1' },
    { url: 'https://a.test/api', sent: 'two', body: '2' },
    { url: 'https://a.test/data?_=1767225600000&from=https%3A%2F%2Fa.test', body: 'data' },
  ];
  await storePages(folder, [{ url: 'https://a.test/', body: '', loaded: resources }]);
  const { get, replayed } = await served(folder);
  const post = (body) => get('https://a.test/api', { method: 'POST', body });
  expect([(await post('two')).text, (await post('one')).text, (await post('three')).status]).toEqual(['2', '1', 404]);
  const from = encodeURIComponent(new URL(replayed('https://a.test/')).origin);
  expect((await get(`https://a.test/data?_=1799999999999&from=${from}`)).text).toBe('data');
});

test('the library starts a replay at a time, and a port that is taken is named', async () => {
  const folder = await storedCrawl([]);
  const crawl = await openCrawl(folder.name, { data: dirname(folder.path) });
  const { url, close } = await crawl.serve({ at: new Date(MARCH) });
  onTestFinished(close);
  const { host, port } = new URL(url);
  const { text } = await clientOf(`http://127.0.0.1:${port}`).send('GET', '/', undefined, { host });
  expect(text).toContain('value="20260301000000000"');
  await expect(crawl.serve({ port: Number(port) })).rejects.toThrow('another program has that port');
});
