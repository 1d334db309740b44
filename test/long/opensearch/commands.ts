import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { openCrawl } from '../../../apps/library/index.ts';
import { certificate } from '../../support/certificate.ts';
import { isFinished, startConsole } from '../../support/console.ts';
import { serveS3 } from '../../support/s3.ts';
import { links, treePaths, wovenSites } from '../../support/site.ts';
import { until } from '../../support/until.ts';
import { urlsOf } from '../../support/whole.ts';
import { jsonLines, test } from '../../support/world.ts';
import { documentsIn, newFront, sentPages, shared } from './shared.ts';

const PASSWORD = 'sesame/#@% opens';
const birds = () => ({
  '/': links('/heron', '/tern', '/lost'),
  '/heron': '<title>Heron</title><p>A heron <i>wades</i>.',
  '/tern': '<title>Tern</title><p>A tern dives.',
});

const indexesOf = async (name) => Object.keys(await shared.server.ask('GET', `weft*-${name}.*`)).sort();

test('a crawl over TLS with a password, from its start to its deletion', async ({ world }) => {
  const site = await world.site(birds());
  const front = await newFront({ tls: true, password: PASSWORD });
  const crawl = `crawl ${site.url} --name Birds --delay 0 --workers 1`;
  const refusal = async (command, message) => {
    const { code, stderr } = await world.run(command);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('sesame');
    expect(code).not.toBe(0);
  };
  await refusal(`${crawl} --opensearch ${front.url}`, 'NODE_EXTRA_CA_CERTS');
  world.write('ca.pem', certificate.cert);
  world.env.NODE_EXTRA_CA_CERTS = world.path('ca.pem');
  await refusal(`${crawl} --opensearch ${front.url.replace('opens', 'shuts')}`, /HTTP 401.*user and password/);
  expect(existsSync(world.path('crawls/Birds'))).toBe(false);

  const env = { WEFT_OPENSEARCH: front.url };
  const { stderr } = await world.ok(`${crawl} --log-level debug`, { env });
  expect(stderr).not.toContain('sesame');
  expect(() => execFileSync('grep', ['-rqs', '-D', 'skip', 'sesame', world.path('crawls')])).toThrow();
  expect(existsSync(world.path('crawls/Birds/index.sqlite'))).toBe(false);
  const found = await world.ok('search Birds wades', { env });
  expect(found).toMatchObject({ stdout: `Heron\n  ${site.url}heron\n  A heron [wades].\n\n`, stderr: '' });
  await refusal('search Birds wades', 'HTTP 401');
  await refusal('rank Birds', /need the SQLite index.*weft reindex Birds --sqlite/);
  await world.ok('reindex Birds --sqlite');
  expect(jsonLines((await world.ok('rank Birds --json')).stdout)).toHaveLength(3);

  const earlier = await indexesOf('birds');
  await world.ok(`${crawl} --fresh`, { env });
  const later = await indexesOf('birds');
  expect(later.filter((index) => !earlier.includes(index))).toEqual(later);
  expect(await documentsIn('weft-birds.*')).toHaveLength(3);
  await world.ok('delete Birds --yes', { env });
  expect(await indexesOf('birds')).toEqual([]);
});

test('reindex moves a stored crawl to OpenSearch, with the fields of its present rules', async ({ world }) => {
  const site = await world.site(birds());
  const front = await newFront();
  await world.crawl(`${site.url} --name moved`);
  world.write('rules.yaml', 'rules: [{ match: "*", fields: { verb: i } }]');
  await world.crawl('--name moved --config rules.yaml');
  expect(await world.run(`reindex --opensearch ${site.url}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no JSON'),
  });
  expect(existsSync(world.path('crawls/moved/opensearch.json'))).toBe(false);
  expect((await world.ok(`reindex --opensearch ${front.url}`)).stdout).toMatch(
    /4 URLs of moved in OpenSearch, as weft-moved\./,
  );
  expect((await documentsIn('weft-moved.*')).map(({ fields }) => fields.verb)).toEqual([null, 'wades', null]);
  const stored = await openCrawl('moved', { data: world.path('crawls') });
  expect(await stored.search('dives')).toMatchObject([{ title: 'Tern', highlights: [[7, 12]] }]);
  front.fault = () => 'drop';
  expect((await world.ok('delete moved --yes')).stderr).toMatch(
    /is away.*index is left. Delete weft\*-moved\.\w+\* there/,
  );
  expect(existsSync(world.path('crawls/moved'))).toBe(false);
});

test('indexers on two machines with a store wait out an OpenSearch that is away, and the status says so', async ({
  world,
}) => {
  const site = await world.site(birds());
  const front = await newFront();
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env);
  await world.redis();
  front.fault = () => 'drop';
  const flags = `--name far --delay 0 --store s3://pages/crawls --opensearch ${front.url}`;
  const coordinator = world.start(`coordinator ${site.url} ${flags}`);
  const indexers = ['one', 'two'].map((data) => world.start(`indexer far --data ${data} --workers 1`));
  await until(() => indexers.every(({ stderr }) => stderr.includes('is away')));
  await world.ok('worker far --data three');
  const status = await until(async () => [await world.status('far')].find(({ holdUps }) => holdUps.length > 0));
  expect(status).toMatchObject({ state: 'finished', fetched: 4 });
  expect(status.holdUps[0]).toMatch(/^OpenSearch at http.* is away .*Indexing waits/);
  front.fault = undefined;
  for (const run of [coordinator, ...indexers]) expect(await run.ended).toMatchObject({ code: 0 });
  expect(await documentsIn('weft-far.*')).toHaveLength(3);
  const { stdout } = await world.ok('search far heron --json --data four --store s3://pages/crawls');
  expect(jsonLines(stdout)).toMatchObject([{ title: 'Heron' }]);
});

test('the console uses its own OpenSearch, and no request can name another', async ({ world }) => {
  const site = await world.site(birds());
  const front = await newFront({ password: PASSWORD });
  const other = await newFront();
  const api = await startConsole(world, ['--allow-private', site.host, '--opensearch', front.url]);
  const options = { seeds: [site.url], name: 'panel', delay: 0 };
  expect((await api.send('POST', '/api/crawls', { options: { ...options, opensearch: other.url } })).status).toBe(400);
  await api.post('crawls', { options });
  await api.status('panel', isFinished);
  expect(await api.get('crawls/panel/search?q=dives')).toMatchObject([{ title: 'Tern' }]);
  expect((await api.send('GET', `/api/crawls/panel/search?q=dives&opensearch=${other.url}`)).status).toBe(400);
  expect(await api.get('crawls/panel/index')).toMatchObject({ enabled: true, lagBytes: 0 });
  expect(await api.get(`crawls/panel/page?url=${site.url}tern`)).toMatchObject({ text: 'A tern dives.' });
  expect(await api.send('GET', '/api/crawls/panel/duplicates')).toMatchObject({
    status: 409,
    text: expect.stringContaining('need the SQLite index'),
  });
  await api.ok('DELETE', 'crawls/panel');
  expect(await indexesOf('panel')).toEqual([]);
  expect(other.requests).toEqual([]);
});

test('in a continuous crawl, an unchanged page costs no indexing, and one that is gone leaves', async ({ world }) => {
  const site = await world.site(birds());
  const front = await newFront();
  const run = world.start(
    `crawl ${site.url} --name watch --recrawl 200ms --delay 0 --workers 1 --opensearch ${front.url}`,
  );
  const texts = async () => (await documentsIn('weft-watch.*')).slice(1).map(({ text }) => text);
  await until(async () => (await texts()).length === 2, { every: 300 });
  const visits = site.count('/tern');
  await until(() => site.count('/tern') > visits + 3);
  site.routes['/heron'] = '<title>Heron</title><p>A heron flies.';
  site.routes['/tern'] = { status: 410 };
  await until(async () => (await texts()).join() === 'A heron flies.', { every: 300 });
  run.kill('SIGTERM');
  await run.ended;
  expect(sentPages(front)).toHaveLength(4);
});

test('a crawl that spills on a Redis Cluster has each page indexed once', async ({ world }) => {
  await world.redisCluster();
  const sites = await wovenSites(world, 4, 150);
  const front = await newFront();
  const env = { WEFT_ALLOW_PRIVATE: '127.9.0.0/16', WEFT_NO_INDEX: 'false' };
  await world.crawl(`${sites[0].url} --name wide --scope all --queue-memory 4kB --opensearch ${front.url}`, { env });
  const indexed = await documentsIn('weft-wide.*', { exists: { field: 'url' } });
  expect(indexed.map(({ url }) => url)).toEqual(urlsOf(sites, treePaths(150)).sort());
  expect((await world.ok('search wide links')).stdout).toContain('http://127.9.');
});
