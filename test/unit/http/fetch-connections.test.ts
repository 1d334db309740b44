import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createGuard } from '../../../libs/http/index.ts';
import { certificate } from '../../support/certificate.ts';
import { ok, rawServer, testFetcher } from '../../support/raw-server.ts';

const hello = (socket) => socket.write(ok('hello'));
const silent = () => {};
const until = (read) => expect.poll(read, { timeout: 60_000 });

test('the request goes out as written, and is recorded as sent', async () => {
  const site = await rawServer(hello);
  const headers = { 'user-agent': 'weft – test', accept: '*/*', 'accept-encoding': 'gzip' };
  const { requestHead } = await testFetcher().get(`${site.url}a%7e?#part`, { headers });
  expect(requestHead.toString('latin1')).toBe(site.requests[0]);
  expect(requestHead.toString()).toBe(
    `GET /a%7e? HTTP/1.1\r\nHost: 127.0.0.1:${site.port}\r\nConnection: keep-alive\r\nUser-Agent: weft – test\r\nAccept: */*\r\nAccept-Encoding: gzip\r\n\r\n`,
  );
});

test('a POST carries its body and is never sent twice', async () => {
  const site = await rawServer((socket, request) => (request.startsWith('GET') ? hello(socket) : socket.destroy()));
  const { get } = testFetcher();
  await get(site.url);
  expect(await get(site.url, { method: 'POST', body: Buffer.from('a=1') })).toMatchObject({
    reason: 'connection-lost',
  });
  expect(site.requests).toHaveLength(2);
  expect(site.requests[1]).toMatch(/Content-Length: 3\r\n\r\na=1$/);
});

test('a request that cannot be sent is a failure', async () => {
  const site = await rawServer(hello);
  const { get } = testFetcher();
  const results = [await get('nonsense'), await get(site.url, { headers: { a: 'b\r\nc: d' } })];
  expect(results).toMatchObject([{ reason: 'connection-failed' }, { reason: 'connection-failed' }]);
  expect(site.requests).toEqual([]);
});

test('requests in a row share a connection, and requests at once each get one', async () => {
  const site = await rawServer((socket, _, nth) => {
    if (nth <= 3) socket.write('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n');
    if (nth === 23) site.open.forEach(hello);
  });
  const { get } = testFetcher();
  for (let n = 0; n < 3; n++) await get(site.url);
  expect(site.connections).toBe(1);
  const responses = await Promise.all(Array.from({ length: 20 }, () => get(site.url)));
  expect(responses.map(({ body }) => String(body))).toEqual(Array(20).fill('hello'));
});

test('idle sockets are bounded, and close ends the rest', async () => {
  const sites = await Promise.all(Array.from({ length: 5 }, () => rawServer(hello)));
  const { get, close } = testFetcher({ maxIdleSockets: 2 });
  for (const site of sites) await get(site.url);
  await until(() => sites.map((site) => site.open.size)).toEqual([0, 0, 0, 1, 1]);
  await close();
  await until(() => sites.map((site) => site.open.size)).toEqual([0, 0, 0, 0, 0]);
});

test.each(
  Object.entries({
    closed: (socket) => socket.end(),
    reset: (socket) => socket.resetAndDestroy(),
    'timed out': (socket) => socket.end('HTTP/1.1 408 Timeout\r\n\r\n'),
    'left with stray bytes': (socket) => socket.write('</body></html>'),
  }),
)('a reused connection that was %s is replaced, after the gap', async (_, spoil) => {
  const times = [];
  const site = await rawServer((socket, _, nth) => {
    times.push(performance.now());
    (nth === 2 ? spoil : hello)(socket);
  });
  const { get } = testFetcher();
  await get(site.url);
  expect(await get(site.url, { gapMs: 100 })).toMatchObject({ status: 200 });
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(100);
});

test('a server that closes after each answer without saying so loses nothing', async () => {
  const site = await rawServer((socket) => socket.end(ok('hello')));
  const { get } = testFetcher();
  for (let n = 0; n < 50; n++) expect(await get(site.url)).toMatchObject({ status: 200, truncated: null });
});

test('an answer that has begun is not asked for again', async () => {
  const site = await rawServer((socket, _, nth) => (nth === 1 ? hello(socket) : socket.end('HTTP/1.1 200 OK\r\nA')));
  const { get } = testFetcher();
  await get(site.url);
  expect(await get(site.url)).toMatchObject({ reason: 'connection-lost' });
  expect(site.requests).toHaveLength(2);
});

test('the guard judges literals, names, mapped forms and reused connections', async () => {
  const site = await rawServer(hello);
  const { get } = testFetcher();
  expect(await get(site.url, { allows: createGuard(['127.0.0.1']) })).toMatchObject({ status: 200 });
  for (const host of ['127.0.0.1', 'localhost', '0x7f.1', '[::ffff:127.0.0.1]']) {
    const result = await get(`http://${host}:${site.port}/`, { allows: createGuard([]) });
    expect(result).toMatchObject({ reason: 'private-address' });
  }
  expect([site.connections, site.requests.length]).toEqual([1, 1]);
});

test.each(['http', 'https'])('a silent %s server meets the deadline, the signal or the close', async (scheme) => {
  const site = await rawServer(silent);
  const url = site.url.replace('http', scheme);
  const { get, close } = testFetcher();
  expect(await get(url, { timeoutMs: 100 })).toMatchObject({ reason: 'timeout' });
  await until(() => site.open.size).toBe(0);
  const turn = new AbortController();
  const pending = [get(url, { signal: turn.signal }), get(url)];
  await until(() => site.open.size).toBe(2);
  turn.abort();
  expect(await pending[0]).toMatchObject({ reason: 'aborted' });
  expect(await get(url, { signal: turn.signal })).toMatchObject({ reason: 'aborted' });
  await close();
  expect(await pending[1]).toMatchObject({ reason: 'aborted' });
  await until(() => site.open.size).toBe(0);
});

test('a bad certificate is a failure, even beside an insecure connection', async () => {
  const site = await rawServer(hello, { tls: certificate });
  const { get } = testFetcher();
  expect(await get(site.url, { insecure: true })).toMatchObject({ status: 200, address: '127.0.0.1' });
  expect(await get(site.url)).toMatchObject({ reason: 'bad-certificate' });
  expect(site.requests).toHaveLength(1);
});

test('old TLS set-ups work, and TLS 1.0 only when insecure', async () => {
  const { get } = testFetcher();
  const old = await rawServer(hello, { tls: { ...certificate, maxVersion: 'TLSv1.2', ciphers: 'AES128-SHA' } });
  expect(await get(old.url)).toMatchObject({ reason: 'bad-certificate' });
  const tls = { ...certificate, minVersion: 'TLSv1', maxVersion: 'TLSv1', ciphers: 'DEFAULT:@SECLEVEL=0' };
  const ancient = await rawServer(hello, { tls });
  expect(await get(ancient.url)).toMatchObject({ reason: 'tls-error' });
  expect(await get(ancient.url, { insecure: true })).toMatchObject({ status: 200 });
});

test('a trusted certificate holds for its own names only', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'weft-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'ca.pem'), certificate.cert);
  const { port } = await rawServer(hello, { tls: certificate });
  // Node reads extra authorities only as it starts.
  const script = `
    const { runnerImport } = await import('vite');
    const { createFetcher } = (await runnerImport('./libs/http/fetch/index.ts')).module;
    const request = { headers: {}, timeoutMs: 60000, maxBodySize: 9, insecure: false, allows: (a) => a === '127.0.0.1' };
    for (const host of ['127.0.0.1', 'localhost', 'localhost.', 'other.localhost']) {
      const result = await createFetcher({}).fetch({ ...request, url: 'https://' + host + ':${port}/' });
      console.log(result.status ?? result.reason);
    }`;
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem') };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { env });
  expect(stdout.match(/200|bad-certificate/g)).toEqual(['200', '200', '200', 'bad-certificate']);
});
