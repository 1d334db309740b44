// Where the chaos run keeps its crawl, "c", and the faults that belong to that place.
import { setTimeout as sleep } from 'node:timers/promises';
import { isCommit, key, startProxy } from './cluster.ts';
import { until } from './until.ts';

async function fill({ client }, below) {
  await client.config('SET', 'maxmemory', '100kb');
  await sleep(1000 + below(1000));
  await client.config('SET', 'maxmemory', '0');
}

/** `outages` lists when a server that may have forgotten its last writes was gone. `below` gives random numbers. */
export async function oneServer(world, below) {
  const redis = await world.redis();
  const proxy = await startProxy(redis);
  world.cleanups.push(proxy.close);
  const onNextCommit = async (fault) => {
    let isDone = false;
    proxy.onRequest = (bytes) => {
      if (isDone || !isCommit(bytes)) return undefined;
      isDone = true;
      return fault;
    };
    await until(() => isDone);
  };
  const outages = [];
  return {
    client: redis.client,
    workerUrl: proxy.url,
    outages,
    leases: () => redis.client.hgetall(key('c', 'leased')),
    faults: {
      async 'kill Redis'() {
        await redis.kill();
        await sleep(below(1000));
        await redis.start();
        outages.push({ from: performance.now(), to: performance.now() });
      },
      'cut a commit': () => onNextCommit('cut'),
      "lose a commit's reply": () => onNextCommit('lose-reply'),
      'fill Redis': () => fill(redis, below),
    },
  };
}

const prefixesOf = ({ client }) => client.lrange(key('c', 'partitions'), 0, -1);

/** Each shard's share of the pages, by the partitions that it has now. */
export async function sharesOf(cluster) {
  const pages = cluster.shards.map(() => 0);
  for (const prefix of await prefixesOf(cluster)) {
    const owner = await cluster.ownerOf(prefix);
    const shard = cluster.shards.findIndex((nodes) => nodes.includes(owner));
    pages[shard] += Number(await cluster.client.hget(`${prefix}:counts`, 'fetched'));
  }
  const total = pages.reduce((sum, each) => sum + each);
  return pages.map((each) => Number((each / total).toFixed(3)));
}

/** The same on three primaries with a replica each, which hold their own elections. */
export async function threePrimaries(world, below) {
  const cluster = await world.redisCluster({ hasReplicas: true, nodeTimeoutMs: 3000 });
  const { client } = cluster;
  const anyPrimary = async () => (await cluster.primaries())[below(3)];
  const outages = [];
  return {
    client,
    workerUrl: cluster.url,
    outages,
    shares: () => sharesOf(cluster),
    async leases() {
      const held = (await prefixesOf(cluster)).map((prefix) => client.hgetall(`${prefix}:leased`));
      return Object.assign({}, ...(await Promise.all(held)));
    },
    faults: {
      async 'kill a primary'() {
        const from = performance.now();
        await cluster.failOver(await anyPrimary());
        outages.push({ from, to: performance.now() });
      },
      async 'swap two slots'() {
        const prefixes = await prefixesOf(cluster);
        const chosen = prefixes[below(prefixes.length)];
        const source = await cluster.moveSlot(chosen, undefined, () => sleep(below(2000)));
        const target = await cluster.ownerOf(chosen);
        const owners = await Promise.all(prefixes.map(cluster.ownerOf));
        const other = prefixes.find((prefix, at) => prefix !== chosen && owners[at] === target);
        await cluster.moveSlot(other, source, () => sleep(below(2000)));
      },
      "cut a primary's connections": async () => (await anyPrimary()).client.client('KILL', 'TYPE', 'NORMAL'),
      'fill a primary': async () => fill(await anyPrimary(), below),
    },
  };
}
