// One crawl on a real Redis Cluster. test/unit/frontier/partitions.test.ts has the rules between partitions.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { crawl } from '../../dist/apps/library/index.js';
import { crawlHandle, readStatus } from '../../libs/control/index.ts';
import { connectRedis, findCrawl } from '../../libs/frontier/index.ts';
import { certificate } from '../support/certificate.ts';
import { startWorkers } from '../support/cluster.ts';
import { entry, linksTo, runningCrawl } from '../support/frontier.ts';
import { launch } from '../support/programs.ts';
import { freePort } from '../support/redis.ts';
import { links, redirect, tree, treePaths, wovenSites } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { root, test } from '../support/world.ts';

const handleOf = async (client, name) => crawlHandle(client, await until(() => findCrawl(client, name)));
const fetchedBy = async ({ inspection }) => (await inspection.snapshot()).counts.fetched ?? 0;

test('a crawl from one seed loses no link to slots that move, a failover or a restart', async ({ world }) => {
  // Under everysec, a slow disk would make the restart lose writes.
  const cluster = await world.redisCluster({ hasReplicas: true, settings: ['--appendfsync', 'no'] });
  // The sites crawl along until the faults are over, so that each meets work in flight.
  let afterMs = 500;
  const sites = await wovenSites(world, 12, 400, (route) => (request) => ({ body: route(request), afterMs }));
  const workers = await startWorkers(world, 'c', 2);
  const coordinator = world.start(`coordinator ${sites[0].url} --name c --scope all --delay 0`, {
    env: { WEFT_ALLOW_PRIVATE: '127.9.0.0/16', WEFT_QUEUE_MEMORY: '4kB' },
  });
  const handle = await handleOf(cluster.client, 'c');
  const { home, others } = handle.partitions;
  const goesOn = async () => {
    const before = await fetchedBy(handle);
    await until(async () => (await fetchedBy(handle)) > before);
  };
  await until(async () => (await fetchedBy(handle)) > sites.length);

  const busy = handle.partitions.ofHost(sites.find(({ host }) => handle.partitions.ofHost(host) !== home).host);
  for (const { prefix } of [busy, home]) {
    const source = await cluster.ownerOf(prefix);
    await source.client.config('RESETSTAT');
    await cluster.moveSlot(prefix, undefined, async () => {
      await until(async () => /errorstat_TRYAGAIN/.test(await source.client.info('errorstats')));
      expect((await readStatus(handle)).holdUps[0]).toContain(`its slot moves from ${source.host}`);
    });
    await goesOn();
  }
  for (const { prefix } of [others.at(-1), home]) {
    await cluster.failOver(await cluster.ownerOf(prefix), ({ client }) => client.cluster('FAILOVER', 'TAKEOVER'));
    await goesOn();
  }
  await Promise.all(cluster.nodes.map((node) => node.kill()));
  await Promise.all(cluster.nodes.map((node) => node.start()));
  await goesOn();
  afterMs = 0;
  expect(await coordinator.ended).toMatchObject({ code: 0 });
  for (const { ended } of workers) expect(await ended).toMatchObject({ code: 0 });
  await expectWhole(world, 'c', urlsOf(sites, treePaths(400)));
}, 240_000);

test('a turn commits only once the replicas of other partitions have its links', async ({ world }) => {
  const cluster = await world.redisCluster({ primaries: 1, hasReplicas: true });
  const [primary, replica] = cluster.nodes;
  const running = await runningCrawl(cluster.client, world.dir, 'c', { entries: [entry('')], partitionCount: 12 });
  await running.frontier.sweep('w', false);
  const lease = await running.leaseBy(await running.wakeUpOf());
  replica.signal('SIGSTOP');
  const committing = running.commit(lease, { links: linksTo([entry('http://site.example/')]) });
  await until(async () => /flags=b .*cmd=wait/.test(await primary.client.client('LIST')));
  expect(await running.counts()).toMatchObject({ active: 1, queued: 1 });
  replica.signal('SIGCONT');
  expect(await committing).toBe(true);
});

test('limits, steering, a new name and removal reach every partition', async ({ world }) => {
  const cluster = await world.redisCluster();
  const sites = await wovenSites(world, 6, 20);
  sites[3].routes['/7'] = ({ earlier }) => (earlier ? links() : { status: 500 });
  const seeds = sites.map(({ url }) => url).join(' ');
  expect(await world.crawl(`${seeds} --name a --max-pages 31 --retries 0`)).toMatchObject({
    fetched: 31,
    endedBy: 'max-pages',
  });
  expect(await world.pages('a')).toSatisfy((pages) => pages.filter(({ status }) => status === 200).length === 31);
  const { queued, shapes } = JSON.parse((await world.ok('queue a --json --top 0')).stdout);
  expect(shapes.reduce((sum, { count }) => sum + count, 0)).toBe(queued);
  expect(JSON.parse((await world.ok(`why a ${shapes[0].examples[0]} --json`)).stdout).outcome).toBe('waiting');
  expect((await world.run('crawl --name a --partitions 2')).stderr).toContain('started with --partitions 6');

  renameSync(world.path('crawls', 'a'), world.path('crawls', 'b'));
  expect(await world.crawl('--name b --max-pages none')).toMatchObject({ fetched: 119, failed: 1 });
  await world.ok('retry b');
  await world.crawl('--name b');
  await expectWhole(world, 'b', urlsOf(sites, treePaths(20)));
  expect(sites.flatMap((site) => site.paths())).toHaveLength(121);
  await world.ok('delete b --yes');
  expect((await Promise.all(cluster.nodes.map(({ client }) => client.keys('weft:{*')))).flat()).toEqual([]);

  const landings = await Promise.all(sites.map(() => world.site(tree(40))));
  for (const [at, site] of sites.entries()) site.routes['/'] = redirect(landings[at].url);
  const options = { data: world.path('crawls'), redis: cluster.url, partitions: 5, workers: 1, noIndex: true };
  const limits = { delay: 0, maxPagesPerSeed: 11, allowPrivate: ['127.9.0.0/16'] };
  await crawl({ seeds: sites.map(({ url }) => url), name: 'l', ...options, ...limits }).done;
  expect(landings.map((site) => site.paths().length)).toEqual(landings.map(() => 11));
}, 240_000);

test('a Cluster is reached with a password and TLS, and a wrong kind of address is named', async ({ world }) => {
  for (const [name, pem] of Object.entries(certificate)) world.write(`${name}.pem`, pem);
  const port = await freePort();
  const settings = {
    port: 0,
    'tls-port': port,
    'tls-cert-file': 'cert.pem',
    'tls-key-file': 'key.pem',
    'tls-ca-cert-file': 'cert.pem',
    'tls-auth-clients': 'no',
    'tls-cluster': 'yes',
    'cluster-enabled': 'yes',
    'cluster-port': await freePort(),
    // The certificate does not name this address.
    'cluster-announce-ip': '127.0.0.2',
    requirepass: 'p@ss',
    unixsocket: 'redis.sock',
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  launch(world, ['redis-server', '--bind', '127.0.0.1', '127.0.0.2', ...flags]);
  const cli = (...command) =>
    execFileSync('redis-cli', ['-s', world.path('redis.sock'), ...command], {
      env: { ...process.env, REDISCLI_AUTH: 'p@ss' },
      stdio: 'pipe',
    });
  await until(() => cli('ping').includes('PONG'));
  cli('acl', 'setuser', ...'weft on >p@ss ~weft:* &weft:* +@all -@admin'.split(' '));
  const address = `localhost:${port}?ca=${world.path('cert.pem')}`;
  const url = `rediss+cluster://weft:p%40ss@${address}`;
  await expect(connectRedis(url)).rejects.toThrow('it has no slots yet');
  cli('cluster', 'addslotsrange', '0', '16383');

  const sites = await wovenSites(world, 3, 10);
  expect(await world.crawl(['--redis', url, ...sites.map((site) => site.url)])).toMatchObject({ fetched: 30 });
  await expect(connectRedis(`rediss+cluster://${address}`)).rejects.toThrow('Give its password');
  const plain = await world.run(`status --redis rediss://:p%40ss@${address}`);
  expect(plain.stderr).toMatch(/^[^\n]*is a node of a Cluster. Start its address with rediss\+cluster:[^\n]*\n$/);
  const single = await world.redis();
  await expect(connectRedis(single.url.replace(':', '+cluster:'))).rejects.toThrow('is not a Cluster');
  expect((await world.run(`crawl ${sites[0].url} --name p --partitions 4`)).stderr).toContain('needs a Redis Cluster');
}, 120_000);

test("compose's Cluster runs a crawl, and the docs' redis-cli -c lines answer their questions", async ({ world }) => {
  const host = `127.6.${process.pid % 250}.${1 + Math.floor(Math.random() * 250)}`;
  const script = ['sh', join(root, 'docker/redis-cluster.sh'), host, host, host];
  const container = launch(world, script, { cwd: mkdtempSync(world.path('volume-')) });
  world.cleanups.push(() => container.kill('SIGTERM') && container.ended);
  await until(() => container.stdout.includes('The Cluster is set up.'));
  world.env.WEFT_REDIS = `redis+cluster://${host}:7001`;
  const sites = await Promise.all([0, 1, 2, 3].map(() => world.site({ ...tree(50, 50), '/1': { status: 500 } })));
  const seeds = sites.map(({ url }) => url).join(' ');
  await world.crawl(`${seeds} --name docs --max-pages 150 --retries 0`);
  const status = await world.status('docs');

  const section = readFileSync(join(root, 'docs/redis.md'), 'utf8').split('\n## On a Cluster\n')[1].split('\n## ')[0];
  const [setUp, ...questions] = [...section.matchAll(/```sh\n([^`]*)```/g)].map(([, lines]) => lines);
  const [{ host: waiting, queued }] = status.hosts;
  const [progress, queue, workers, failed] = questions.map((lines) => {
    const command = (setUp + lines)
      .replaceAll('redis-cli -c', `$& -h ${host} -p 7001`)
      .replaceAll('site.example', waiting);
    return execFileSync('sh', ['-ec', command], { encoding: 'utf8' }).split('\n').filter(Boolean);
  });
  expect(progress).toEqual(expect.arrayContaining(['finished', 'max-pages', 'fetched 150', `queued ${status.queued}`]));
  expect(queue.filter((line) => line.startsWith(`http://${waiting}:`))).toHaveLength(Math.min(10, queued));
  expect(queue).toEqual(expect.arrayContaining([waiting, 'gapMs']));
  expect(workers).toEqual([]);
  expect(failed.filter((line) => line.includes('"server-error"'))).toHaveLength(status.failed);
}, 120_000);
