import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { Redis } from 'ioredis';
import { clientFor } from '../../libs/storage/store/client.ts';
import { until } from '../support/until.ts';
import { root } from '../support/world.ts';

export const tool = (name) => join(root, '.tools/scale/bin', name);

/** Below the ports of outgoing connections, so that none can take one while its server is down. */
let lastPort = 10_000 + Number(process.env.VITEST_POOL_ID) * 5000 + Math.floor(Math.random() * 4900);
export const nextPort = () => ++lastPort;

/** A program that ends with the world. */
export function daemon(world, program, args, cwd, env = {}) {
  const child = spawn(program, args.map(String), { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });
  const server = {
    output: '',
    async kill() {
      if (child.exitCode === null && child.signalCode === null && child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (server.output += text));
  world.cleanups.push(server.kill);
  return server;
}

/** SeaweedFS with the bucket `pages`. `env` is what a command needs to reach it. */
export async function startSeaweed(world, host = '127.0.0.1') {
  const dir = mkdtempSync(world.path('weed-'));
  const [accessKey, secretKey] = ['weft-test-key', 'weft-test-secret'];
  const identity = { name: 'weft', credentials: [{ accessKey, secretKey }], actions: ['Admin'] };
  writeFileSync(join(dir, 's3.json'), JSON.stringify({ identities: [identity] }));
  const parts = ['master', 'volume', 'filer', 's3'];
  const ports = Object.fromEntries(
    parts.flatMap((part) => [`${part}.port`, `${part}.port.grpc`].map((flag) => [flag, nextPort()])),
  );
  const flags = {
    ...ports,
    ...{ dir, ip: host, 'ip.bind': host, 'master.telemetry': false, s3: true, 's3.config': 's3.json' },
    ...{ 's3.port.iceberg': 0, 's3.localSocket': 's3.sock', 'filer.localSocket': 'filer.sock' },
    ...{ 'master.volumeSizeLimitMB': 100, 'volume.max': 30, 'volume.minFreeSpace': '10MiB' },
  };
  // It keeps a socket for each of its parts in /tmp, whatever it is told.
  const isOwn = (file) => Object.values(ports).some((port) => new RegExp(`^seaweedfs-.*-${port}\\.sock$`).test(file));
  world.cleanups.push(() =>
    readdirSync('/tmp')
      .filter(isOwn)
      .map((file) => rmSync(join('/tmp', file))),
  );
  const server = daemon(
    world,
    tool('weed'),
    ['server', ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)],
    dir,
  );
  const endpoint = `http://${host}:${ports['s3.port']}`;
  const client = clientFor({ endpoint, keys: { accessKeyId: accessKey, secretAccessKey: secretKey } });
  const put = (Key, Body) => client.putObject({ Bucket: 'pages', Key, Body });
  await until(
    async () => {
      await client.createBucket({ Bucket: 'pages' }).catch(() => {});
      await put('ready', 'yes');
      await client.deleteObject({ Bucket: 'pages', Key: 'ready' });
      return true;
    },
    { every: 200 },
  ).catch((error) => {
    throw new Error(`SeaweedFS did not start:\n${server.output.slice(-2000)}`, { cause: error });
  });
  const keys = async (prefix) => {
    const found = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: 'pages', Prefix: prefix })) {
      found.push(...Contents.map(({ Key }) => Key));
    }
    return found;
  };
  const objects = async (prefix) =>
    Promise.all(
      (await keys(prefix)).map(async (key) => [
        key,
        await buffer((await client.getObject({ Bucket: 'pages', Key: key })).Body),
      ]),
    );
  const env = { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey };
  return Object.assign(server, { put, keys, objects, env });
}

/** A server or a Sentinel with these lines of configuration. `client` is the test's own way in. */
export async function startServer(world, program, lines, { sentinel = false, host = '127.0.0.1', ...access } = {}) {
  const [dir, port] = [mkdtempSync(world.path('redis-')), nextPort()];
  const listen = access.tls ? ['port 0', `tls-port ${port}`] : [`port ${port}`];
  writeFileSync(join(dir, 'conf'), [`bind ${host}`, ...listen, `dir ${dir}`, ...lines, ''].join('\n'));
  const server = daemon(world, program, [join(dir, 'conf'), ...(sentinel ? ['--sentinel'] : [])], dir);
  const client = new Redis({ host, port, protocol: 2, retryStrategy: () => 50, enableReadyCheck: false, ...access });
  client.on('error', () => {});
  world.cleanups.push(() => client.disconnect());
  await until(() => client.ping()).catch((error) => {
    throw new Error(`${program} did not start:\n${server.output}`, { cause: error });
  });
  return Object.assign(server, { host, port, client });
}
