import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { WARCParser } from 'warcio';
import { until } from './until.ts';

export const key = (name, suffix) => `weft:{${name}}:${suffix}`;

/** The processes on a crawl's roll that have this role. */
export async function enrolled(client, name, role = 'worker') {
  const all = Object.entries(await client.hgetall(key(name, 'processes')));
  return all.map(([id, about]) => ({ id, ...JSON.parse(about) })).filter((each) => each.role === role);
}

/** Starts workers, and returns once all of them wait for the crawl. */
export async function startWorkers(world, name, count, flags = []) {
  const workers = Array.from({ length: count }, () => world.start(['worker', name, ...flags]));
  await until(() => workers.every(({ stderr }) => stderr.includes('Waiting for the crawl')));
  return workers;
}

export function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Every process below this one. */
export function descendants(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

export const commandOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');

export const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** Every record of a folder's WARC files as an independent reader sees it. Throws on a torn gzip member. */
export async function warcRecords(folder) {
  const records = [];
  for (const name of readdirSync(join(folder, 'warc'))) {
    const path = join(folder, 'warc', name);
    if (name.endsWith('.gz')) gunzipSync(readFileSync(path));
    const parser = new WARCParser(createReadStream(path));
    for await (const record of parser) {
      const { offset } = parser;
      const body = Buffer.from(await record.readFully(false));
      const header = (field) => record.warcHeader(field);
      records.push({
        file: `warc/${name}`,
        offset,
        type: record.warcType,
        url: record.warcTargetURI,
        status: record.httpHeaders?.statusCode,
        header,
        body,
      });
    }
  }
  return records;
}

/** Stands between Redis and its clients. `proxy.onRequest(bytes)` may answer 'cut' or 'lose-reply'. */
export async function startProxy(redis) {
  const sockets = new Set();
  const server = createServer((client) => {
    const upstream = connect(redis.port, redis.host);
    let losesReply = false;
    const cut = () => {
      client.destroy();
      upstream.destroy();
    };
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', cut).on('close', () => sockets.delete(socket) && cut());
    }
    client.on('data', (bytes) => {
      const fault = proxy.isDown ? 'cut' : proxy.onRequest(bytes);
      losesReply ||= fault === 'lose-reply';
      if (fault === 'cut') cut();
      else upstream.write(bytes);
    });
    upstream.on('data', (bytes) => (losesReply ? cut() : client.write(bytes)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `redis://127.0.0.1:${server.address().port}`,
    isDown: false,
    onRequest: () => undefined,
    cutAll: () => {
      for (const socket of sockets) socket.destroy();
    },
    close: () => {
      server.close();
      proxy.cutAll();
    },
  };
  return proxy;
}

/** Whether these bytes hold a commit, going by an argument that no other script has. */
export const isCommit = (bytes) => bytes.includes('"returned":');
export const isLease = (bytes) => bytes.includes('"isAlone":');
