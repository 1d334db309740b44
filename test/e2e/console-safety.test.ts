import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { clientOf, isFinished, startConsole } from '../support/console.ts';
import { links } from '../support/site.ts';
import { test } from '../support/world.ts';

test.concurrent('refuses other sites, other hosts and bad requests, with the cause', async ({ world, expect }) => {
  const api = await startConsole(world);
  const { host, port } = new URL(api.url);
  const refusals = [
    [403, /not this console's/, 'GET', '/api/crawls', undefined, { host: `rebound.example:${port}` }],
    [403, /not this console's/, 'GET', '/', undefined, { host: '127.0.0.1.rebound.example' }],
    [403, /cross-site/, 'POST', '/api/crawls', {}, { origin: 'https://other.example' }],
    [403, /cross-site/, 'POST', '/api/crawls', {}, { origin: 'http://127.0.0.1:1' }],
    [403, /cross-site/, 'POST', '/api/crawls/a/stop', undefined, { origin: 'null' }],
    [403, /cross-site/, 'GET', '/metrics', undefined, { 'sec-fetch-site': 'same-site' }],
    [415, /application\/json/, 'POST', '/api/crawls', '{}', { 'content-type': 'text/plain' }],
    [413, /over 4 MB/, 'POST', '/api/crawls', undefined, { 'content-length': 5_000_000 }],
    [400, /not JSON/, 'POST', '/api/crawls', '{'],
    [400, /not JSON/, 'POST', '/api/crawls', '{', { 'transfer-encoding': 'chunked' }],
    [400, /expected object/, 'POST', '/api/crawls', 'null'],
    [400, /"options" or "file"/, 'POST', '/api/crawls', {}],
    [400, /Give a URL/, 'POST', '/api/crawls', { options: {} }],
    [400, /nearest is "maxPages"/, 'POST', '/api/check', { options: { maxPage: 1 } }],
    [400, /^Line 2: /, 'POST', '/api/check', { file: 'name: a\n\tdelay: 0' }],
    [400, /not a crawl's name/, 'POST', '/api/crawls', { options: { name: '../out', seeds: ['site.example'] } }],
    [400, /not a crawl's name/, 'GET', '/api/crawls/..%2Fout'],
    [400, /not a crawl's name/, 'GET', '/api/crawls/..%2Fout/export'],
    [400, /not a crawl's name/, 'DELETE', '/api/crawls/..%2Fout'],
    [400, /not a crawl's name/, 'GET', '/api/crawls/a%00/recent'],
    [400, /limit: Give a whole number/, 'GET', '/api/crawls/a/hosts?limit=-1'],
    [400, /q: This is missing/, 'GET', '/api/crawls/a/search'],
    [400, /url: This is not a URL/, 'GET', '/api/crawls/a/why?url=no%20address'],
    [400, /plugins cannot change/, 'PATCH', '/api/crawls/a/options', { options: { plugins: ['./mine.js'] } }],
    [404, /no crawl named a/, 'GET', '/api/crawls/a'],
    [404, /no crawl named a/, 'POST', '/api/crawls/a/resume'],
    [404, /nothing at/, 'GET', '/..%2Fapp.js'],
    [405, /takes POST, not GET/, 'GET', '/api/crawls/a/pause'],
  ];
  for (const [status, error, ...request] of refusals) {
    const answer = await api.send(...request);
    expect([answer.status, answer.body.error], request.join(' ')).toEqual([status, expect.stringMatching(error)]);
  }
  expect(readdirSync(world.dir)).toEqual([]);
  const own = { origin: `http://${host}`, 'sec-fetch-site': 'same-origin' };
  expect((await api.send('GET', '/api/crawls', undefined, own)).status).toBe(200);
  const page = await api.send('GET', '/', undefined, { host: `localhost:${port}`, 'sec-fetch-site': 'cross-site' });
  expect(page.headers['content-security-policy']).toMatch(/default-src 'none'; .*frame-ancestors 'none'/);
  const second = await world.run(`console --port ${port}`);
  expect([second.code, second.stderr]).toEqual([1, expect.stringMatching(/^weft: .*another program has that port/)]);
});

test.concurrent('off loopback it makes a token, and wants it', async ({ world, expect }) => {
  const api = await startConsole(world, [], { WEFT_CONSOLE_HOST: '0.0.0.0', WEFT_CONSOLE_ALLOW_HOST: 'weft.example' });
  const [, token] = /#token=(\w{48})$/.exec(api.url);
  const statusOf = async (client, path, headers) => (await client.send('GET', path, undefined, headers)).status;
  const holder = clientOf(api.url, token);
  for (const path of ['/api/crawls', '/api/openapi.json', '/metrics']) {
    const clients = [api, clientOf(api.url, 'wrong'), holder];
    expect(await Promise.all(clients.map((client) => statusOf(client, path)))).toEqual([401, 401, 200]);
  }
  expect(await statusOf(api, '/healthz')).toBe(200);
  expect(await statusOf(holder, '/metrics', { host: 'weft.example' })).toBe(200);
  expect(await statusOf(holder, '/metrics', { host: 'other.example' })).toBe(403);
});

test.concurrent('a seed from the API opens no private address', async ({ world, expect }) => {
  const [closed, local] = [
    await world.site({ '/': 'closed' }),
    await world.site({ '/': 'local' }, { host: '127.0.0.1' }),
  ];
  // A name that the console cannot tell from a public one, and that leads to loopback.
  const byName = `http://site.localhost:${local.port}/`;
  const open = await world.site({ '/': links(closed.url) });
  const api = await startConsole(world, ['--allow-private', open.host]);
  const options = { name: 'site', scope: 'all', delay: 0, retries: 0, noIndex: true };
  const refused = {
    status: 400,
    body: { mistakes: [{ field: 'seeds.0', message: expect.stringMatching(/private/) }] },
  };
  for (const seed of [
    closed.url,
    `http://localhost:${local.port}/`,
    `http://[::ffff:${closed.host}]:${closed.port}/`,
  ]) {
    expect(await api.send('POST', '/api/crawls', { options: { ...options, seeds: [seed] } })).toMatchObject(refused);
  }
  await api.post('crawls', { options: { ...options, seeds: [open.url, byName] } });
  await api.status('site', isFinished);
  expect(await api.send('POST', '/api/crawls/site/seeds', { seeds: [closed.url] })).toMatchObject(refused);
  expect(await api.post('crawls/site/seeds', { seeds: [`${byName}added`] })).toEqual({ added: 1 });
  const status = await api.status('site', isFinished);
  expect(status.reasons).toEqual({ skipped: { 'private-address': 3 }, failed: {} });
  expect([open.paths(), closed.log, local.log]).toEqual([['/'], [], []]);

  const login = { url: closed.url, fields: { user: 'me' }, success: 'a' };
  await api.post('crawls', { options: { ...options, name: 'login', seeds: [open.url], login } });
  await api.status('login', ({ state }) => state !== 'running');
  expect(closed.log).toEqual([]);

  const again = await api.send('POST', '/api/crawls', { options: { ...options, seeds: [open.url] } });
  expect(again).toMatchObject({ status: 409, body: { mistakes: [{ field: 'name' }] } });
  mkdirSync(world.path('elsewhere'));
  renameSync(world.path('crawls/site'), world.path('elsewhere/site'));
  expect((await api.send('GET', '/api/crawls/..%2Felsewhere%2Fsite/recent')).status).toBe(400);
});
