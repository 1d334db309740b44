// A real Redis Cluster on loopback, and what an operator does to one.
import { join } from 'node:path';
import slotOf from 'cluster-key-slot';
import { connectRedis } from '../../libs/frontier/index.ts';
import { freePort, startRedis } from './redis.ts';
import { until } from './until.ts';

const SLOTS = 16_384;

const settingsFor = (nodeTimeoutMs, more) => async (host) => {
  const settings = {
    'cluster-enabled': 'yes',
    'cluster-port': await freePort(host),
    'cluster-announce-ip': host,
    'bind-source-addr': host,
    'cluster-node-timeout': nodeTimeoutMs,
    'cluster-allow-replica-migration': 'no',
    'repl-diskless-sync-delay': 0,
    'repl-ping-replica-period': 1,
  };
  return [...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]), ...more];
};

const isPrimary = async ({ client }) => (await client.role())[0] === 'master';
const isInStep = async ({ client }) => {
  const [role, , , link] = await client.role();
  const isRewriting = /aof_rewrite_(in_progress|scheduled):1/.test(await client.info('persistence'));
  return !isRewriting && (role === 'master' || link === 'connected');
};

/** `shards` lists the nodes that have the same slots: a primary and, with `hasReplicas`, its replica. */
export async function startRedisCluster(directory, options = {}) {
  const { primaries = 3, hasReplicas = false, nodeTimeoutMs = 15_000, settings = [] } = options;
  const startNode = async (_, at) => {
    const node = await startRedis(join(directory, `node-${at}`), settingsFor(nodeTimeoutMs, settings));
    return Object.assign(node, { id: await node.client.cluster('MYID') });
  };
  const nodes = await Promise.all(Array.from({ length: primaries * (hasReplicas ? 2 : 1) }, startNode));
  const shards = Array.from({ length: primaries }, (_, shard) => nodes.filter((_, at) => at % primaries === shard));
  const everyNode = (test) => until(async () => (await Promise.all(nodes.map(test))).every(Boolean));
  const isWhole = async ({ client }) => {
    const ranges = await client.cluster('SLOTS');
    const isKnown = ranges.every((range) => range.length - 2 === shards[0].length);
    return isKnown && (await client.cluster('INFO')).includes('cluster_state:ok');
  };

  for (const [at, [{ client }]] of shards.entries()) {
    const startOf = (shard) => Math.round((shard * SLOTS) / primaries);
    await client.call('CLUSTER', 'SET-CONFIG-EPOCH', at + 1);
    await client.call('CLUSTER', 'ADDSLOTSRANGE', startOf(at), startOf(at + 1) - 1);
  }
  for (const [at, node] of nodes.entries()) {
    const [, busPort] = await node.client.config('GET', 'cluster-port');
    for (const other of nodes.slice(0, at)) await other.client.call('CLUSTER', 'MEET', node.host, node.port, busPort);
  }
  for (const [primary, replica] of hasReplicas ? shards : []) {
    await until(() => replica.client.cluster('REPLICATE', primary.id).catch(() => false));
  }
  await everyNode(isInStep);
  await everyNode(isWhole);

  const url = `redis+cluster://${nodes.map(({ host, port }) => `${host}:${port}`)}`;
  const client = await connectRedis(url, { outlastsOutages: true });
  const primaryOf = async (shard) => shard[(await Promise.all(shard.map(isPrimary))).indexOf(true)];
  const primariesNow = () => Promise.all(shards.map(primaryOf));
  const ownerOf = async (key) => {
    const slot = slotOf(key);
    for (const node of await primariesNow()) {
      const ranges = await node.client.cluster('SLOTS');
      if (ranges.some(([from, to, [, , id]]) => from <= slot && slot <= to && id === node.id)) return node;
    }
    throw new Error(`No primary has the slot ${slot}.`);
  };
  return {
    url,
    client,
    nodes,
    shards,
    primaries: primariesNow,
    ownerOf,

    /** Kills a primary, and starts it again once its replica has taken over. `meanwhile` runs right after the kill. */
    async failOver(primary, meanwhile = () => {}) {
      const replica = shards.find((shard) => shard.includes(primary)).find((node) => node !== primary);
      await primary.kill();
      await meanwhile(replica);
      await until(() => isPrimary(replica));
      await primary.start();
      await until(async () => !(await isPrimary(primary)));
      await everyNode(isInStep);
      await everyNode(isWhole);
    },

    /** Moves a key's slot as `redis-cli --cluster reshard` does. `halfWay` runs while its keys are on both nodes. */
    async moveSlot(key, to, halfWay = () => {}) {
      const slot = slotOf(key);
      const from = await ownerOf(key);
      const target = to ?? (await primariesNow()).find((node) => node !== from);
      const moveKeys = async (count) => {
        const keys = await from.client.cluster('GETKEYSINSLOT', slot, count);
        if (keys.length > 0) await from.client.migrate(target.host, target.port, '', 0, 60_000, 'KEYS', ...keys);
        return keys.length;
      };
      await target.client.cluster('SETSLOT', slot, 'IMPORTING', from.id);
      await from.client.cluster('SETSLOT', slot, 'MIGRATING', target.id);
      await moveKeys(Math.ceil((await from.client.cluster('COUNTKEYSINSLOT', slot)) / 2));
      await halfWay();
      while ((await moveKeys(10)) > 0);
      const others = (await primariesNow()).filter((node) => node !== target);
      for (const node of [target, ...others]) await node.client.cluster('SETSLOT', slot, 'NODE', target.id);
      return from;
    },

    async close() {
      client.disconnect();
      await Promise.all(nodes.map((node) => node.close()));
    },
  };
}
