import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { redisProgram } from '../../libs/control/index.ts';
import { until } from './until.ts';

export async function freePort(host = '127.0.0.1') {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real server with an append-only file in `directory`. `settings` may be a function of its address. */
export async function startRedis(directory, settings = []) {
  mkdirSync(directory, { recursive: true });
  // An address of its own, so that no outgoing connection can take its port while it is down.
  const host = `127.8.${process.pid % 250}.${1 + Math.floor(Math.random() * 250)}`;
  const port = await freePort(host);
  const own = typeof settings === 'function' ? await settings(host) : settings;
  const args = ['--bind', host, '--port', port, '--dir', directory, '--appendonly', 'yes', '--save', '', ...own];
  const client = new Redis({
    host,
    port,
    lazyConnect: true,
    protocol: 2,
    retryStrategy: () => 20,
    maxRetriesPerRequest: null,
  });
  client.on('error', () => {});
  let child;
  const server = {
    host,
    port,
    url: `redis://${host}:${port}`,
    client,
    async start() {
      child = spawn(redisProgram(), [...args, '--protected-mode', 'no'].map(String), { stdio: 'ignore' });
      await until(() => client.ping());
    },
    pid: () => child.pid,
    signal: (name) => child.kill(name),
    async kill() {
      if (child.exitCode === null && child.signalCode === null && child.kill('SIGKILL')) await once(child, 'exit');
    },
    async close() {
      client.disconnect();
      await server.kill();
    },
  };
  await server.start();
  return server;
}

/** Sets maxmemory 1 MB below what the server's data takes, whatever its buffers hold just now. */
export async function makeFull(client) {
  const info = await client.info('memory');
  const bytes = (field) => Number(new RegExp(`^${field}:(\\d+)`, 'm').exec(info)[1]);
  const data = bytes('used_memory') - bytes('mem_not_counted_for_evict') - bytes('mem_clients_normal');
  await client.config('SET', 'maxmemory', data - 1_000_000);
}
