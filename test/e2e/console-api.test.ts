import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { fromBuffer } from 'yauzl';
import { z } from 'zod';
import { clientOf, isFinished, LOOPBACK, startConsole } from '../support/console.ts';
import { links, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const story = (title, word) => `<title>${title}</title><p>${`The ${word} stands by the old river bank. `.repeat(12)}`;

/** Reads a GET route, and holds its answer to what the OpenAPI document says of it. */
async function describedReader(api, name) {
  const { paths, components } = await api.get('openapi.json');
  return async (path, query = {}) => {
    const { schema } = paths[`/api/crawls/{name}${path}`].get.responses[200].content['application/json'];
    const whole = JSON.stringify({ ...schema, $defs: components.schemas }).replaceAll(
      '#/components/schemas/',
      '#/$defs/',
    );
    const answer = await api.get(`crawls/${name}${path}?${new URLSearchParams(query)}`);
    z.fromJSONSchema(JSON.parse(whole)).parse(answer);
    return answer;
  };
}

test.concurrent('runs a crawl itself, and answers as its OpenAPI document says', async ({ world, expect }) => {
  const site = await world.site({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': links('/a/mill', '/b/copy', '/b/tower', '/gone', '/private', '/sick'),
    '/a/mill': story('Mill', 'watermill'),
    '/b/copy': story('Mill', 'watermill'),
    '/b/tower': { headers: { 'x-kind': 'stone' }, body: `${story('Tower', 'belfry')}<a href="/">home</a>` },
    '/sick': { status: 302, headers: { location: '/sick' } },
  });
  const at = (path) => site.origin + path;
  const api = await startConsole(world, LOOPBACK);
  expect(await api.get('crawls')).toEqual([]);
  const rule = '{ match: "/b/:page", fields: { title: title }, edges: { from: page, to: title } }';
  const file = `name: site\nseeds: [${site.url}]\ndelay: 0\nrules: [${rule}]`;
  expect(await api.post('check', { file })).toEqual({ name: 'site' });
  expect(await api.send('POST', '/api/crawls', { file })).toMatchObject({ status: 201, body: { name: 'site' } });
  await api.status('site', isFinished);

  const read = await describedReader(api, 'site');
  expect(await read('')).toEqual(await world.status());
  expect(await read('')).toMatchObject({ fetched: 5, failed: 1, skipped: 1 });
  expect(await read('/index')).toMatchObject({ enabled: true, lagBytes: 0 });
  expect(await read('/hosts')).toEqual([]);
  expect((await read('/history')).length).toBeGreaterThan(0);
  expect((await read('/recent')).at(-1).url).toBe(site.url);
  expect(await read('/recent', { limit: 2 })).toHaveLength(2);
  expect(await read('/failures')).toMatchObject([{ url: at('/sick'), reason: 'redirect-loop' }]);
  expect(await read('/failures', { reason: 'timeout' })).toEqual([]);
  expect(await read('/skips', { reason: 'robots' })).toMatchObject([{ url: at('/private'), via: site.url }]);
  expect(await read('/why', { url: `${site.host}:${site.port}/private` })).toMatchObject({ reason: 'robots' });
  expect(await read('/why', { url: at('/other') })).toMatchObject({ outcome: 'never-met' });

  const url = at('/b/tower');
  expect(await read('/search', { q: 'belfry' })).toMatchObject([{ url, title: 'Tower' }]);
  const page = await read('/page', { url });
  expect(page).toMatchObject({ record: { status: 200 }, text: expect.stringContaining('belfry'), linksIn: 1 });
  expect(page.headers).toContainEqual(['x-kind', 'stone']);
  expect(await read('/page/links-in', { url })).toMatchObject([{ url: site.url }]);
  expect(await read('/page/links-out', { url })).toMatchObject([{ url: site.url }]);
  expect(await read('/page/copies', { url: at('/a/mill') })).toEqual([{ url: at('/b/copy'), kind: 'exact' }]);
  expect(await read('/duplicates')).toMatchObject([{ kind: 'exact', size: 2 }]);
  expect(await read('/rank', { limit: 1 })).toMatchObject([{ id: site.url, title: 'links' }]);
  expect((await read('/rank', { graph: 'fields', limit: 2 })).map(({ id }) => id).sort()).toEqual(['Mill', 'Tower']);
  expect(await read('/broken-links', { limit: 1 })).toMatchObject([{ url: at('/gone'), from: [site.url] }]);
  expect((await read('/graph')).nodes).toMatchObject([{ id: site.host }]);
  expect((await read('/graph', { host: site.host })).nodes).toHaveLength(3);
  expect(await api.send('GET', `/api/crawls/site/page/body?url=${url}`)).toMatchObject({
    text: site.routes['/b/tower'].body,
    headers: { 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' },
  });

  const exported = (query) => api.send('GET', `/api/crawls/site/export?${query}`);
  expect(jsonLines((await exported('status=4xx&status=5xx')).text)).toMatchObject([{ url: at('/gone') }]);
  expect(await exported('status=many')).toMatchObject({
    status: 400,
    body: { error: expect.stringMatching(/--status cannot be/) },
  });
  expect(await exported('out=elsewhere')).toMatchObject({
    status: 400,
    body: { error: expect.stringMatching(/"out"/) },
  });
  expect((await api.send('HEAD', '/api/crawls/site/export')).headers['content-disposition']).toContain('site.jsonl');
  const ticket = await api.post('crawls/site/export', { format: 'markdown', unique: true, include: ['/*/*'] });
  expect(ticket.fileName).toBe('site.markdown.zip');
  expect((await promisify(fromBuffer)((await api.send('GET', ticket.url)).bytes)).entryCount).toBe(2);
  expect((await api.send('GET', ticket.url)).status).toBe(404);

  // Each start of a private Redis gives it a new socket.
  await read('');
  const socket = world.read('crawls/site/redis/socket');
  await Promise.all([api.get('crawls'), read(''), api.send('GET', '/metrics')]);
  expect(world.read('crawls/site/redis/socket')).toBe(socket);

  site.routes['/sick'] = 'well again';
  expect(await api.post('crawls/site/retry')).toEqual({ queued: 1 });
  await api.status('site', (status) => isFinished(status) && status.fetched === 6 && status.failed === 0);
  expect(await api.ok('DELETE', 'crawls/site')).toEqual({ deleted: 'site' });
  expect(existsSync(world.path('crawls/site'))).toBe(false);
  expect(api.run.stderr).not.toMatch(/"level":50/);
});

test.concurrent('stops its crawls when it ends, and another console resumes them', async ({ world, expect }) => {
  const site = await world.site(tree(30));
  const first = await startConsole(world, LOOPBACK);
  const options = { name: 'site', seeds: [site.url], delay: '2s', noIndex: true, header: ['X-Key: hunter2'] };
  await first.post('crawls', { options });
  await until(() => site.log.length > 0);
  first.run.kill('SIGTERM');
  expect((await first.run.ended).code).toBe(0);

  const api = await startConsole(world, LOOPBACK);
  expect(await api.get('crawls')).toMatchObject([{ name: 'site', status: { state: 'stopped' } }]);
  const shown = await api.ok('PATCH', 'crawls/site/options', { options: { delay: 0 } });
  expect(shown.options).toMatchObject({ delay: 0, header: [`${site.origin} X-Key: ***`] });
  expect(await api.post('crawls/site/resume')).toMatchObject({ state: 'running' });
  await api.status('site', isFinished);
  expect(site.paths()).toEqual(treePaths(30));
  expect(await api.get(`crawls/site/page?url=${site.url}`)).toMatchObject({
    indexed: false,
    record: { status: 200 },
    text: expect.stringMatching(/\w/),
  });
  expect(await api.send('GET', '/api/crawls/site/search?q=a')).toMatchObject({
    status: 409,
    body: { error: expect.stringMatching(/no index/) },
  });
});

test.concurrent('steers a crawl that the workers of a shared Redis serve', async ({ world, expect }) => {
  const redis = await world.redis();
  const [site, other] = [await world.site(tree(20)), await world.site(tree(20))];
  world.start('worker');
  const api = await startConsole(world, LOOPBACK);
  const change = (options) => api.ok('PATCH', 'crawls/site/options', { options });
  await api.post('crawls', { options: { name: 'site', seeds: [site.url], delay: 0, maxPages: 5, noIndex: true } });
  expect(await api.status('site', isFinished)).toMatchObject({ fetched: 5, endedBy: 'max-pages' });
  const [host] = await api.get('crawls/site/hosts');
  expect(host).toMatchObject({ host: site.host, queued: 15 });
  expect(await api.get('crawls/site/hosts?offset=1')).toEqual([]);
  expect(await api.get(`crawls/site/why?url=${site.origin}/19`)).toMatchObject({ outcome: 'waiting' });

  await change({ maxPages: 'none', delay: '300ms' });
  expect(await api.post('crawls/site/pause')).toMatchObject({ state: 'paused' });
  expect(await api.post('crawls/site/seeds', { seeds: [other.url, site.url] })).toEqual({ added: 1 });
  expect((await api.post(`crawls/site/blocked/${other.host}`)).options.block).toEqual([other.host]);
  expect(await api.post('crawls/site/stop')).toMatchObject({ state: 'stopped' });
  await change({ delay: 0 });
  await api.post('crawls/site/resume');
  expect(await api.status('site', isFinished)).toMatchObject({ fetched: 20, reasons: { skipped: { blocked: 1 } } });
  expect([site.paths(), other.paths()]).toEqual([treePaths(20), []]);
  expect((await api.ok('DELETE', `crawls/site/blocked/${other.host}`)).options.block).toEqual([]);

  const { text } = await api.send('GET', '/metrics');
  expect(text).toContain('weft_fetched_total{crawl="site"} 20\n');
  expect(text).toContain('weft_skipped_urls{crawl="site",reason="blocked"} 1\n');
  expect(text).not.toMatch(/127\.|^(?!#|weft_|$)/m);

  await redis.kill();
  await until(async () => (await api.send('GET', '/healthz')).status === 503);
  expect(await api.send('GET', '/api/crawls/site')).toMatchObject({
    status: 503,
    body: { error: expect.stringMatching(/Redis/) },
  });
  expect((await api.send('GET', '/metrics')).text).toMatch(/^weft_up\S* 0$/m);
  await redis.start();
  await until(async () => (await api.send('GET', '/healthz')).status === 200);
  expect(await api.get('crawls/site')).toMatchObject({ name: 'site' });
});

test.concurrent('weft crawl --console serves the crawl, and ends with it', async ({ world, expect }) => {
  const site = await world.site(tree(30));
  const run = world.start(`crawl ${site.url} --console --name site --delay 1h --no-index --workers 1`, {
    env: { WEFT_CONSOLE_PORT: '0' },
  });
  const api = clientOf(await until(() => /The console is at (http[^"\s]+)/.exec(run.stderr)?.[1]));
  await api.status('site', ({ workers }) => workers === 1);
  await api.post('crawls/site/stop').catch(() => {});
  expect(await run.ended).toMatchObject({ code: 130, stdout: '' });
});
