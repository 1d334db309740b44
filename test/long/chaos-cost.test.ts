// What a page costs Redis on a Cluster and on one server: the chaos run's crawl, with no faults.
// It is a measurement, so only `npm run chaos:cluster` runs it. CHAOS_PAGES, CHAOS_HOSTS and CHAOS_DELAY change it.
import { mkdtempSync } from 'node:fs';
import { expect } from 'vitest';
import { sharesOf } from '../support/chaos-redis.ts';
import { startWorkers } from '../support/cluster.ts';
import { startRedis } from '../support/redis.ts';
import { wovenSites } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test, World } from '../support/world.ts';

const { CHAOS_PAGES = 50_000, CHAOS_HOSTS = 50, CHAOS_DELAY = '20ms' } = process.env;
const hosts = Number(CHAOS_HOSTS);
const pages = Math.ceil(Number(CHAOS_PAGES) / hosts);

/** Of the server's own thread, which is what gives out. */
async function cpuSecondsOf({ client }) {
  const times = (await client.info('cpu')).matchAll(/used_cpu_(?:sys|user)_main_thread:([\d.]+)/g);
  return [...times].reduce((sum, [, seconds]) => sum + Number(seconds), 0);
}

const sumOf = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

/** Each of `startServers`' servers' microseconds a page, the primaries first. */
async function measure(sites, startServers) {
  const world = new World();
  try {
    const { servers, shares } = await startServers(world);
    await startWorkers(world, 'c', 4, ['--concurrency', Math.ceil(hosts / 3)]);
    const before = await Promise.all(servers.map(cpuSecondsOf));
    const flags = `--name c --delay ${CHAOS_DELAY} --scope all --allow-private 127.9.0.0/16 --json`;
    const { fetched, elapsedMs } = JSON.parse((await world.ok(`coordinator ${sites[0].url} ${flags}`)).stdout);
    const after = await Promise.all(servers.map(cpuSecondsOf));
    expect(fetched).toBe(hosts * pages);
    const costs = after.map((seconds, at) => Math.round(((seconds - before[at]) * 1e6) / fetched));
    return { costs, pagesPerSecond: Math.round((1000 * fetched) / elapsedMs), shares: await shares?.() };
  } finally {
    await world.close();
  }
}

async function withReplica(world) {
  const primary = await world.redis(['--repl-diskless-sync-delay', 0]);
  const replica = await startRedis(mkdtempSync(world.path('replica-')), ['--replicaof', primary.host, primary.port]);
  world.cleanups.push(replica.close);
  await until(async () => (await replica.client.role())[3] === 'connected');
  return { servers: [primary, replica] };
}

async function onCluster(world) {
  const cluster = await world.redisCluster({ hasReplicas: true });
  return { servers: cluster.nodes, shares: () => sharesOf(cluster) };
}

test.runIf(import.meta.env.MODE === 'cluster')(
  `Redis's CPU for ${hosts * pages} pages`,
  { timeout: 3_600_000 },
  async ({ world }) => {
    const sites = await wovenSites(world, hosts, pages);
    const alone = await measure(sites, async (own) => ({ servers: [await own.redis()] }));
    const replicated = await measure(sites, withReplica);
    const cluster = await measure(sites, onCluster);
    const primaries = cluster.costs.slice(0, 3);
    const ratio = (costs, other) => Number((sumOf(costs) / sumOf(other)).toFixed(2));
    const ratios = {
      primariesToOneServer: ratio(primaries, alone.costs),
      primariesToOneThatHasAReplica: ratio(primaries, replicated.costs.slice(0, 1)),
      allSixToOneAndItsReplica: ratio(cluster.costs, replicated.costs),
    };
    const cpuShares = primaries.map((cost) => ratio([cost], primaries));
    console.log('costs: microseconds a page for each server, primaries first', { alone, replicated, cluster });
    console.log({ ...ratios, cpuShares, pagesPerSecondAPrimary: Math.round(1e6 / sumOf(primaries)) });
    expect([...cluster.shares, ...cpuShares].filter((share) => share < 0.2 || share > 0.5)).toEqual([]);
    expect(ratios.primariesToOneThatHasAReplica).toBeLessThanOrEqual(1.5);
  },
);
