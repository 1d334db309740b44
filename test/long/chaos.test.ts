// Seeded faults of every kind against four workers. `npm run chaos` is the full run; CHAOS_SEED picks another order.
// CHAOS_PAGES, CHAOS_FAULTS and CHAOS_QUEUE_MEMORY change the full run. The short one always spills.
// `npm run chaos:cluster` is the full run on a Redis Cluster, from one seed.
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { oneServer, threePrimaries } from '../support/chaos-redis.ts';
import { enrolled } from '../support/cluster.ts';
import { mountDisk } from '../support/needs.ts';
import { tree, treePaths, wovenSites } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { jsonLines, test } from '../support/world.ts';

const isOnCluster = import.meta.env.MODE === 'cluster';
const isFull = import.meta.env.MODE === 'full' || isOnCluster;
const { CHAOS_PAGES = 50_000, CHAOS_FAULTS = 55, CHAOS_QUEUE_MEMORY = 'auto' } = process.env;
const queueMemory = isFull ? CHAOS_QUEUE_MEMORY : '4kB';
const { hosts, pages, faults, diskMb, largeBytes, longLogBytes } = isFull
  ? {
      hosts: 50,
      pages: Math.ceil(Number(CHAOS_PAGES) / 50),
      faults: Number(CHAOS_FAULTS),
      diskMb: 2500,
      largeBytes: 9e6,
      longLogBytes: 300e6,
    }
  : { hosts: 8, pages: 250, faults: 11, diskMb: 60, largeBytes: 3e6, longLogBytes: 3e6 };
const seed = Number(process.env.CHAOS_SEED ?? 1);
const DELAY_MS = 20;
/** The most URLs that one lease holds. */
const BATCH = 100;

let state = seed;
function below(limit) {
  state = (state * 48_271) % 2_147_483_647;
  return state % limit;
}

const shuffled = (items) =>
  items
    .map((item) => [below(1e6), item])
    .sort((a, b) => a[0] - b[0])
    .map(([, item]) => item);

test(`${hosts * pages} pages come through ${faults} faults (seed ${seed})`, {
  timeout: isFull ? Math.max(1_800_000, 20 * hosts * pages) : 240_000,
}, async ({ world }) => {
  const disk = mountDisk(world, diskMb);
  const folder = world.path('crawls', 'c');
  const redis = await (isOnCluster ? threePrimaries : oneServer)(world, below);
  const { client, outages } = redis;

  // The sites answer slowly once the crawl gets ahead of the faults, so that every fault meets work in flight.
  let allowed = 0;
  const requests = () => sites.reduce((sum, { log }) => sum + log.length, 0);
  /** Called with the next request, whose page is large from then on. */
  let onLarge;
  const large = new Set();
  const padding = randomBytes(largeBytes / 2).toString('hex');
  const routeOf = (bodyOf) => (request) => {
    const body = bodyOf(request);
    const page = request.headers.host + request.path;
    if (onLarge && !large.has(page)) {
      large.add(page);
      request.response.writeHead(200, { 'content-type': 'text/html' }).write(body + padding, onLarge(request));
      onLarge = undefined;
      return undefined;
    }
    return { body: large.has(page) ? body + padding : body, afterMs: requests() > allowed ? 1000 : 0 };
  };
  const sites = isOnCluster
    ? await wovenSites(world, hosts, pages, routeOf)
    : await Promise.all(Array.from({ length: hosts }, () => world.site({ '*': routeOf(tree(pages)['*']) })));
  const seeds = isOnCluster
    ? [sites[0].url, '--scope', 'all', '--allow-private', '127.9.0.0/16']
    : sites.map(({ url }) => url);

  const everyWorker = [];
  const startWorker = () => {
    everyWorker.push(world.start(`worker c --redis ${redis.workerUrl} --concurrency ${Math.ceil(hosts / 3)}`));
    return everyWorker.at(-1);
  };
  const startCoordinator = () =>
    world.start(['coordinator', ...seeds, '--name', 'c', '--delay', `${DELAY_MS}ms`], {
      env: { WEFT_QUEUE_MEMORY: queueMemory },
    });
  const workers = [0, 1, 2, 3].map(startWorker);
  let coordinator = startCoordinator();
  const isListed = async ({ pid }, role) => (await enrolled(client, 'c', role)).some((each) => each.pid === pid);
  const allAtWork = () =>
    until(async () =>
      (await Promise.all([isListed(coordinator, 'coordinator'), ...workers.map((each) => isListed(each))])).every(
        Boolean,
      ),
    );

  /** Picks a worker that holds a lease. */
  const victim = () =>
    until(async () => {
      const at = below(workers.length);
      const ids = (await enrolled(client, 'c')).filter(({ pid }) => pid === workers[at].pid).map(({ id }) => id);
      const tokens = Object.keys(await redis.leases());
      return (
        (tokens.some((token) => ids.includes(token.split('.')[0])) || below(20) === 0) && { at, worker: workers[at] }
      );
    });
  const replace = async (signal, chosen) => {
    const { at, worker } = chosen ?? (await victim());
    worker.kill(signal);
    await worker.ended;
    workers[at] = startWorker();
  };
  /** The worker that holds a lease of this host. */
  const holderOf = async (host) => {
    const leases = Object.entries(await redis.leases());
    const [token = ''] = leases.find(([, lease]) => lease.startsWith(`${host} `)) ?? [];
    const { pid } = (await enrolled(client, 'c')).find(({ id }) => token.startsWith(id)) ?? {};
    const at = workers.findIndex((worker) => worker.pid === pid);
    return at === -1 ? undefined : { at, worker: workers[at] };
  };
  /** Makes a frozen worker's log long, with lines of a lease that is void. False if it has no whole log. */
  const lengthenLog = async ({ pid }) => {
    const { id } = (await enrolled(client, 'c')).find((each) => each.pid === pid) ?? {};
    const name = readdirSync(`${folder}/log`).findLast((file) => file.startsWith(id));
    const text = name && readFileSync(`${folder}/log/${name}`, 'utf8');
    if (!text?.endsWith('\n')) return false;
    const line = `${JSON.stringify({ ...jsonLines(text).at(-1), lease: 'padding.1' })}\n`;
    mkdirSync(`${folder}/void`, { recursive: true });
    writeFileSync(`${folder}/void/padding.txt`, 'padding.1\n');
    await appendFile(`${folder}/log/${name}`, Buffer.alloc(line.length * Math.ceil(longLogBytes / line.length), line));
    return true;
  };
  const thaws = [];
  const frozen = new Set();
  const kinds = {
    'kill a worker': () => replace('SIGKILL'),
    'stop a worker': () => replace('SIGTERM'),
    async 'kill a worker in the middle of a large body'() {
      const request = await new Promise((resolve) => {
        onLarge = (asked) => () => resolve(asked);
      });
      await replace('SIGKILL', await holderOf(request.headers.host.split(':')[0]));
      request.response.destroy();
    },
    async 'kill a worker that has a long log'() {
      await until(async () => {
        const chosen = await victim();
        chosen.worker.kill('SIGSTOP');
        const isLong = await lengthenLog(chosen.worker);
        await (isLong ? replace('SIGKILL', chosen) : chosen.worker.kill('SIGCONT'));
        return isLong;
      });
    },
    async 'freeze a worker past its lease'() {
      const { worker } = await victim();
      frozen.add(worker);
      worker.kill('SIGSTOP');
      await until(async () => !(await isListed(worker)));
      worker.kill('SIGCONT');
      thaws.push(performance.now());
    },
    async 'kill the coordinator'() {
      coordinator.kill('SIGKILL');
      await coordinator.ended;
      coordinator = startCoordinator();
    },
    ...redis.faults,
    ...(disk && {
      async 'fill the disk'() {
        await disk.fill();
        await sleep(1000 + below(1000));
        await disk.empty();
      },
    }),
  };
  const plan = Array.from({ length: faults }, () => shuffled(Object.keys(kinds)))
    .flat()
    .slice(0, faults);

  const startedAt = performance.now();
  for (const [at, kind] of plan.entries()) {
    await allAtWork();
    allowed = Math.floor((hosts * pages * 0.7 * (at + 1)) / faults);
    await until(() => requests() >= allowed - (hosts * pages * 0.2) / faults);
    await kinds[kind]();
  }
  allowed = Infinity;
  expect((await coordinator.ended).code).toBe(0);
  const seconds = (performance.now() - startedAt) / 1000;
  // The folder is there only if something was spilled. A writer that was killed may have left its draft.
  if (queueMemory !== 'auto') expect(readdirSync(`${folder}/spill`).filter((name) => name[0] !== '.')).toEqual([]);

  for (const site of sites) expect([...new Set(site.paths())]).toEqual(treePaths(pages));
  const exported = await expectWhole(world, 'c', urlsOf(sites, treePaths(pages)));
  expect(exported.filter(({ status }) => status !== 200)).toEqual([]);
  const repeats = sites.reduce((sum, site) => sum + site.paths().length - pages, 0);
  const lostLeases = Number(spawnSync('sh', ['-c', 'sort -u "$0"/void/* | wc -l', folder]).stdout);
  // A killed Redis can forget its last leases, one for each host.
  expect(repeats).toBeLessThanOrEqual((lostLeases + outages.length * hosts) * BATCH);
  expect(exported.filter(({ bytes, truncated }) => bytes > largeBytes && !truncated)).toHaveLength(large.size);
  const expelled = everyWorker.filter((worker) => !frozen.has(worker) && worker.stderr.includes('taken for dead'));
  expect(expelled.map(({ stderr }) => stderr)).toEqual([]);
  // A worker that froze in the instant of sending makes that one request when it wakes: one early gap, or two.
  const early = sites.flatMap((site) =>
    site.gaps().flatMap((gap, at) => (gap < DELAY_MS ? { gap, host: site.host, at: site.log[at + 1].at } : [])),
  );
  const afterThaw = (thaw) => early.filter(({ at }) => at > thaw - 10 && at < thaw + 2000);
  // After a killed Redis, a host whose lease it forgot may see one request early.
  const afterOutage = ({ from, to }, { host }) =>
    early.find((each) => each.host === host && each.at > from && each.at < to + 5000);
  const excused = [
    ...thaws.flatMap((thaw) => afterThaw(thaw).slice(0, 2)),
    ...outages.flatMap((outage) => sites.map((site) => afterOutage(outage, site))),
  ];
  expect(early.filter((each) => !excused.includes(each))).toEqual([]);
  const shares = await redis.shares?.();
  if (shares) expect(shares.filter((share) => share < 0.2 || share > 0.5)).toEqual([]);
  console.log({
    ...(shares && { shares }),
    pages: exported.length,
    pagesPerSecond: Math.round(exported.length / seconds),
    faults: plan.length,
    lostLeases,
    repeats,
    earlyGaps: early.length,
  });
});
