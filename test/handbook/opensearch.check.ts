// Debian's handbook, served by nginx, into a real OpenSearch through faults. Then what indexing it costs.
import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { hasOpenSearch, NO_OPENSEARCH, startOpenSearch, USUAL_JVM } from '../support/opensearch.ts';
import { launch } from '../support/programs.ts';
import { freePort } from '../support/redis.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const HANDBOOK = '/usr/share/doc/debian-handbook/html';
const PAGES = 'weft-handbook.*';
/** Runs a command, and adds a last line with its user and system seconds. */
const TIMED = ['bash', '-c', 'TIMEFORMAT="%U %S"; time "$@"', 'bash'];

/** Gives the front page of each language. */
async function serveHandbook(world) {
  const origin = `127.0.0.1:${await freePort()}`;
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path temp;`);
  const site = `types { text/html html; } access_log off; server { listen ${origin}; root ${HANDBOOK}; }`;
  world.write(
    'nginx.conf',
    `daemon off; master_process off; pid nginx.pid; events {} http { ${temporary.join(' ')} ${site} }`,
  );
  launch(world, ['nginx', '-p', world.dir, '-c', 'nginx.conf', '-e', 'error.log'], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  const seeds = readdirSync(HANDBOOK).map((language) => `http://${origin}/${language}/index.html`);
  await until(async () => (await fetch(seeds[0])).ok);
  return seeds;
}

async function indexedUrls(server) {
  const { hits } = await server.ask('POST', `${PAGES}/_search`, { size: 10_000, _source: ['url'] });
  return hits.hits.map(({ _source }) => _source.url).sort();
}

async function crawlThroughFaults(world, server) {
  const seeds = await serveHandbook(world);
  const indexers = [1, 2].map(() => world.start('indexer handbook --workers 1'));
  const worker = world.start('worker handbook');
  const flags = `--name handbook --scope host --delay 0 --traps off --opensearch ${server.url}`;
  const coordinator = world.start(`coordinator ${seeds.join(' ')} ${flags}`);
  const slowly = { timeout: 600_000, every: 250 };
  const count = async () => (await server.ask('GET', `${PAGES}/_count`)).count;
  const countFrom = (least) => until(async () => [await count()].find((pages) => pages >= least), slowly);
  console.log(`An indexer is killed at ${await countFrom(500)} pages.`);
  indexers[0].kill('SIGKILL');
  console.log(`OpenSearch is killed at ${await countFrom(1500)} pages.`);
  await server.kill();
  console.log(
    await until(async () => (await world.status('handbook')).holdUps.find((line) => /is away/.test(line)), slowly),
  );
  await server.start();
  for (const run of [worker, indexers[1], coordinator]) expect(await run.ended).toMatchObject({ code: 0 });
}

async function reportCost(world, server, pages) {
  const secondsOf = async (command) => {
    const { stderr } = await world.ok(command, { prefix: TIMED });
    const [user, system] = stderr.trim().split('\n').at(-1).split(' ');
    return Number(user) + Number(system);
  };
  const perPage = (seconds) => `${((1000 * seconds) / pages.length).toFixed(1)} ms`;
  // The first rebuild warms the server up.
  await world.ok('reindex handbook --workers 1');
  const before = server.cpuSeconds();
  const weft = await secondsOf('reindex handbook --workers 1');
  const opensearch = server.cpuSeconds() - before;
  await server.ask('POST', `${PAGES}/_flush`);
  await server.ask('POST', `${PAGES}/_forcemerge?max_num_segments=1`);
  await server.ask('POST', `${PAGES}/_refresh`);
  const { _all } = await server.ask('GET', `${PAGES}/_stats/store`);
  const kilobytes = (bytes) => `${(bytes / 1000 / pages.length).toFixed(1)} kB`;
  console.table({
    Pages: pages.length,
    'Mean size': kilobytes(pages.reduce((sum, { bytes }) => sum + bytes, 0)),
    "Weft's CPU a page": perPage(weft),
    "OpenSearch's CPU a page": perPage(opensearch),
    'Index a page, merged': kilobytes(_all.primaries.store.size_in_bytes),
    'CPU a page with SQLite instead': perPage(await secondsOf('reindex handbook --workers 1 --sqlite')),
  });
}

test('two indexers, one killed, and a restart of the server: each page once, and Chinese is found', async ({
  world,
}) => {
  if (!existsSync(HANDBOOK)) throw new Error('Install the handbook: sudo apt-get install nginx debian-handbook');
  if (!hasOpenSearch) throw new Error(NO_OPENSEARCH);
  const server = await startOpenSearch({ jvmOptions: USUAL_JVM });
  world.cleanups.push(server.close);
  await world.redis();
  await crawlThroughFaults(world, server);

  const pages = (await world.pages()).filter(
    ({ status, contentType }) => status === 200 && contentType === 'text/html',
  );
  expect(pages.length).toBeGreaterThan(3000);
  expect(await indexedUrls(server)).toEqual(pages.map(({ url }) => url).sort());
  const best = jsonLines((await world.ok('search handbook 防火墙 --top 3 --json')).stdout).map(({ url }) => url);
  console.log(`防火墙 finds:\n${best.join('\n')}`);
  expect(best).toContainEqual(expect.stringContaining('/zh-CN/sect.firewall-packet-filtering.html'));
  await reportCost(world, server, pages);
});
