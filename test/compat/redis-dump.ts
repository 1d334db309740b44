// A Redis's keys as plain commands, a JSON array on each line. Unlike DUMP's, this form is tied to no server's version.
import { jsonLines } from '../support/world.ts';

const COMMANDS_BY_TYPE = {
  string: async (client, key) => [['set', key, await client.get(key)]],
  hash: async (client, key) => Object.entries(await client.hgetall(key)).map((pair) => ['hset', key, ...pair]),
  list: async (client, key) => (await client.lrange(key, 0, -1)).map((item) => ['rpush', key, item]),
  set: async (client, key) => [['sadd', key, ...(await client.smembers(key))]],
  stream: async (client, key) => (await client.xrange(key, '-', '+')).map(([id, body]) => ['xadd', key, id, ...body]),
  async zset(client, key) {
    const members = await client.zrange(key, 0, -1);
    return Promise.all(members.map(async (member) => ['zadd', key, await client.zscore(key, member), member]));
  },
};

export async function dumpKeys(client) {
  const commands = [];
  for (const key of (await client.keys('*')).sort()) {
    commands.push(...(await COMMANDS_BY_TYPE[await client.type(key)](client, key)));
    const expiresAt = await client.pexpiretime(key);
    if (expiresAt > 0) commands.push(['pexpireat', key, expiresAt]);
  }
  const dump = commands.map((command) => `${JSON.stringify(command)}\n`).join('');
  if (dump.includes('\uFFFD')) throw new Error('A value is not UTF-8, and would not load as it was.');
  return dump;
}

export async function loadKeys(client, dump) {
  await Promise.all(jsonLines(dump).map((command) => client.call(...command)));
}
