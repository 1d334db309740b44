import { exec, execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { redisProgram } from '../../libs/control/index.ts';
import { CrawlFolder, useAwsVariables } from '../../libs/storage/index.ts';
import { enrolled, key } from '../support/cluster.ts';
import { tree, treePaths } from '../support/site.ts';
import { expectInStore } from '../support/stores.ts';
import { until } from '../support/until.ts';
import { urlsOf } from '../support/whole.ts';
import { jsonLines, root, test } from '../support/world.ts';
import { daemon, startSeaweed, startServer, tool } from './servers.ts';

const HUB = '10.77.0.1';
const [SITES, PAGES] = [12, 120];

const ip = (words) => execFileSync('ip', words.split(' '));

/** A machine: a network namespace with a cable to the hub, a folder, and a worker. */
function startMachine(world, name, number) {
  ip(`netns add ${name}`);
  ip(`link add ${name} type veth peer name eth0 netns ${name}`);
  ip(`link set ${name} master hub up`);
  ip(`-n ${name} address add 10.77.0.${number}/24 dev eth0`);
  ip(`-n ${name} link set eth0 up`);
  mkdirSync(world.path(name));
  const worker = world.start('worker demo --concurrency 4', {
    cwd: world.path(name),
    prefix: ['ip', 'netns', 'exec', name],
  });
  return {
    worker,
    address: `10.77.0.${number}`,
    // Off the bridge, its packets vanish with no error on either side.
    unplug: () => ip(`link set ${name} nomaster`),
    plugIn: () => ip(`link set ${name} master hub`),
    async destroy() {
      this.unplug();
      worker.kill('SIGKILL');
      await worker.ended;
      ip(`netns delete ${name}`);
      rmSync(world.path(name), { recursive: true });
    },
  };
}

// run.mjs sets this inside a network of the tests' own, which is gone when they end.
test.runIf(process.env.SCALE_OWN_NETWORK)(
  'three machines, one cut off and one destroyed: the export has each URL once',
  async ({ world }) => {
    ip('link add hub type bridge');
    ip('link set hub address 02:00:00:00:00:01 up');
    const hosts = Array.from({ length: SITES }, (_, at) => `10.77.0.${100 + at}`);
    for (const address of [HUB, ...hosts]) ip(`address add ${address}/24 dev hub`);
    const weed = await startSeaweed(world, HUB);
    const { client, port } = await startServer(world, redisProgram(), ['requirepass secret'], {
      host: HUB,
      password: 'secret',
    });
    Object.assign(world.env, weed.env, { WEFT_REDIS: `redis://:secret@${HUB}:${port}` });

    // Each fault strikes while its machine has a request open. The sites are slow until both are over.
    const [routes, served, faults] = [tree(PAGES), new Map(), new Map()];
    const answer = async (request) => {
      const from = request.incoming.socket.remoteAddress;
      served.set(from, (served.get(from) ?? 0) + 1);
      const fault = faults.get(from);
      faults.delete(from);
      await fault?.();
      return routes['*'](request);
    };
    const sites = await Promise.all(hosts.map((host) => world.site({ '*': answer }, { host, latency: 1000 })));
    const strike = ({ address }, fault) =>
      new Promise((resolve) => faults.set(address, async () => resolve(await fault())));

    const machines = ['steady', 'cut', 'doomed'].map((name, at) => startMachine(world, name, 11 + at));
    const [steady, cut, doomed] = machines;
    await until(() => machines.every(({ worker }) => worker.stderr.includes('Waiting for the crawl')));
    const indexer = world.start('indexer demo --data indexer --workers 2');
    const coordinator = world.start([
      'coordinator',
      ...sites.map(({ url }) => url),
      ...'--name demo --store s3://pages/crawls --delay 0'.split(' '),
    ]);
    const entryOf = async ({ worker }) => (await enrolled(client, 'demo')).find(({ pid }) => pid === worker.pid);
    for (const machine of machines) await until(async () => (await entryOf(machine))?.done > 0);

    const ids = { cut: (await entryOf(cut)).id, doomed: (await entryOf(doomed)).id };
    await Promise.all([strike(cut, cut.unplug), strike(doomed, () => doomed.destroy())]);
    await until(async () => (await client.zscore(key('demo', 'alive'), ids.cut)) === null);
    cut.plugIn();
    await until(async () => (await entryOf(cut))?.done > 0, { timeout: 90_000 });
    for (const site of sites) site.latency = 0;

    for (const run of [coordinator, indexer, steady.worker, cut.worker])
      expect(await run.ended).toMatchObject({ code: 0 });
    const urls = urlsOf(sites, treePaths(PAGES));
    const objects = await weed.objects('crawls/demo/');
    const pages = await expectInStore(world, { store: 's3://pages/crawls', name: 'demo', objects }, urls);
    expect(await world.status('demo')).toMatchObject({ state: 'finished', fetched: urls.length, failed: 0 });
    expect(pages.some(({ warc }) => warc.file.includes(ids.doomed))).toBe(true);
    expect(readdirSync(world.path('steady'))).toEqual([]);
    expect(jsonLines((await world.ok('rank demo --data indexer --json --top 0')).stdout)).toHaveLength(urls.length);
    const requests = [...served.values()].reduce((sum, count) => sum + count);
    console.log(`${pages.length} pages exported, after ${requests} requests, from ${objects.length} objects.`);
  },
);

// Here its fixed ports are free, and the address that it listens on reaches nobody.
test.runIf(process.env.SCALE_OWN_NETWORK)(
  "compose's SeaweedFS makes its bucket, and asks for the keys",
  async ({ world }) => {
    const { seaweedfs } = parse(readFileSync(join(root, 'docker-compose.yml'), 'utf8')).services;
    const local = (text) => text.replaceAll('/data', world.dir);
    const keys = { AWS_ACCESS_KEY_ID: 'chosen', AWS_SECRET_ACCESS_KEY: 'also-chosen' };
    const sockets = ['-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock'];
    daemon(world, tool('weed'), [...seaweedfs.command.map(local), ...sockets], world.dir, keys);
    const env = { PATH: `${tool('')}:${process.env.PATH}`, HOME: world.dir };
    await until(() => promisify(exec)(local(seaweedfs.healthcheck.test[1]), { env }), {
      every: 1000,
      timeout: 120_000,
    });
    useAwsVariables({ ...keys, AWS_ENDPOINT_URL: 'http://127.0.0.1:8333' });
    const { id } = await CrawlFolder.create(world.path('one'), 'n', 's3://weft/crawls');
    expect(await CrawlFolder.find(world.path('other'), 'n', 's3://weft/crawls')).toMatchObject({ id });
    expect((await fetch('http://127.0.0.1:8333/weft/crawls/n/weft.json')).status).toBe(403);
  },
);
