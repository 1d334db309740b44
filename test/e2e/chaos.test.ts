// Seeded faults of every kind against four workers. `npm run chaos` is the full run; CHAOS_SEED picks another order.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { enrolled, isCommit, key, startProxy } from '../support/cluster.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';

const isFull = import.meta.env.MODE === 'full';
const { hosts, pages, faults } = isFull ? { hosts: 50, pages: 1000, faults: 54 } : { hosts: 8, pages: 250, faults: 9 };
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
  timeout: isFull ? 1_800_000 : 240_000,
}, async ({ world }) => {
  const disk = world.path('crawls');
  mkdirSync(disk);
  const hasOwnDisk =
    spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${isFull ? 200 : 30}m`, 'tmpfs', disk]).status === 0;
  if (hasOwnDisk) world.cleanups.push(() => spawnSync('umount', ['-l', disk]));
  // Under everysec a killed Redis can forget a lease whose request is still in flight, which the pace check would show.
  const redis = await world.redis(['--appendfsync', 'always']);
  const { client } = redis;
  const proxy = await startProxy(redis);
  world.cleanups.push(proxy.close);

  // The sites answer slowly once the crawl gets ahead of the faults, so that every fault meets work in flight.
  let allowed = 0;
  const requests = () => sites.reduce((sum, { log }) => sum + log.length, 0);
  const route = (request) => {
    const body = tree(pages)['*'](request);
    return { body, afterMs: requests() > allowed ? 1000 : 0 };
  };
  const sites = await Promise.all(Array.from({ length: hosts }, () => world.site({ '*': route })));

  const startWorker = () => world.start(`worker c --redis ${proxy.url} --concurrency ${Math.ceil(hosts / 3)}`);
  const startCoordinator = () =>
    world.start(['coordinator', ...sites.map(({ url }) => url), '--name', 'c', '--delay', `${DELAY_MS}ms`]);
  const workers = [0, 1, 2, 3].map(startWorker);
  let coordinator = startCoordinator();
  const isOnRoll = async ({ pid }, role) => (await enrolled(client, 'c', role)).some((each) => each.pid === pid);
  const allAtWork = () =>
    until(async () =>
      (await Promise.all([isOnRoll(coordinator, 'coordinator'), ...workers.map((each) => isOnRoll(each))])).every(
        Boolean,
      ),
    );

  /** Picks a worker that holds a lease. */
  const victim = () =>
    until(async () => {
      const at = below(workers.length);
      const ids = (await enrolled(client, 'c')).filter(({ pid }) => pid === workers[at].pid).map(({ id }) => id);
      const tokens = await client.hkeys(key('c', 'leased'));
      return (
        (tokens.some((token) => ids.includes(token.split('.')[0])) || below(20) === 0) && { at, worker: workers[at] }
      );
    });
  const replace = async (signal) => {
    const { at, worker } = await victim();
    worker.kill(signal);
    await worker.ended;
    workers[at] = startWorker();
  };
  const onNextCommit = async (fault) => {
    let isDone = false;
    proxy.onRequest = (bytes) => {
      if (isDone || !isCommit(bytes)) return undefined;
      isDone = true;
      return fault;
    };
    await until(() => isDone);
  };
  const thaws = [];
  const kinds = {
    'kill a worker': () => replace('SIGKILL'),
    'stop a worker': () => replace('SIGTERM'),
    async 'freeze a worker past its lease'() {
      const { worker } = await victim();
      worker.kill('SIGSTOP');
      await until(async () => !(await isOnRoll(worker)));
      worker.kill('SIGCONT');
      thaws.push(performance.now());
    },
    async 'kill the coordinator'() {
      coordinator.kill('SIGKILL');
      await coordinator.ended;
      coordinator = startCoordinator();
    },
    async 'kill Redis'() {
      await redis.kill();
      await sleep(below(1000));
      await redis.start();
    },
    'cut a commit': () => onNextCommit('cut'),
    "lose a commit's reply": () => onNextCommit('lose-reply'),
    async 'fill Redis'() {
      await client.config('SET', 'maxmemory', '100kb');
      await sleep(1000 + below(1000));
      await client.config('SET', 'maxmemory', '0');
    },
    ...(hasOwnDisk && {
      async 'fill the disk'() {
        const { bavail, bsize } = statfsSync(disk);
        try {
          writeFileSync(`${disk}/.filler`, Buffer.alloc(bavail * bsize));
        } catch {}
        await sleep(1000 + below(1000));
        rmSync(`${disk}/.filler`);
      },
    }),
  };
  const plan = Array.from({ length: faults }, () => shuffled(Object.keys(kinds)))
    .flat()
    .slice(0, faults);

  for (const [at, kind] of plan.entries()) {
    await allAtWork();
    allowed = Math.floor((hosts * pages * 0.7 * (at + 1)) / faults);
    await until(() => requests() >= allowed - (hosts * pages * 0.2) / faults);
    await kinds[kind]();
  }
  allowed = Infinity;
  expect((await coordinator.ended).code).toBe(0);

  for (const site of sites) expect([...new Set(site.paths())]).toEqual(treePaths(pages));
  const exported = await expectWhole(world, 'c', urlsOf(sites, treePaths(pages)));
  expect(exported.filter(({ status }) => status !== 200)).toEqual([]);
  const repeats = sites.reduce((sum, site) => sum + site.paths().length - pages, 0);
  const lostLeases = Number(spawnSync('sh', ['-c', 'sort -u "$0"/void/* | wc -l', `${disk}/c`]).stdout);
  expect(repeats).toBeLessThanOrEqual(lostLeases * BATCH);
  // A worker that froze in the instant of sending makes that one request when it wakes: one early gap, or two.
  const early = sites.flatMap((site) =>
    site.gaps().flatMap((gap, at) => (gap < DELAY_MS ? { gap, at: site.log[at + 1].at } : [])),
  );
  const afterThaw = (thaw) => early.filter(({ at }) => at > thaw - 10 && at < thaw + 2000);
  const excused = thaws.flatMap((thaw) => afterThaw(thaw).slice(0, 2));
  expect(early.filter((each) => !excused.includes(each))).toEqual([]);
  console.log({
    pages: exported.length,
    faults: plan.length,
    lostLeases,
    repeats,
    earlyGaps: early.length,
  });
});
