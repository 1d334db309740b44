import { once } from 'node:events';
import { constants, createSecureServer, createServer } from 'node:http2';
import { createServer as createTcpServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { certificate } from '../../support/certificate.ts';
import { httpProxy, socksProxy } from '../../support/proxy.ts';
import { rawServer, testFetcher } from '../../support/raw-server.ts';

const insecure = true;
const hello = (_request, response) => response.end('hello');

async function listen(server) {
  const site = { url: '', connections: 0, open: new Set() };
  server.on('connection', (socket) => {
    site.connections++;
    site.open.add(socket.on('close', () => site.open.delete(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of site.open) socket.destroy();
  });
  site.url = `https://127.0.0.1:${server.address().port}/`;
  return site;
}

const http2Site = (answer, options = {}) => listen(createSecureServer({ ...certificate, ...options }, answer));

test('a server that speaks only HTTP/2 is fetched, and both heads read as HTTP/1.1', async () => {
  const site = await http2Site((request, response) => {
    response.sendDate = false;
    response.writeHead(404, { 'set-cookie': ['a=1', 'b=caf\xc3\xa9'] });
    response.end(`${request.scheme} ${request.authority} ${request.url}`);
  });
  const { host } = new URL(site.url);
  const headers = { accept: '*/*', 'accept-encoding': 'gzip', te: 'gzip' };
  const response = await testFetcher().get(`${site.url}a?b`, { insecure, headers });
  expect(response).toMatchObject({ status: 404, truncated: null, protocol: 'h2', address: '127.0.0.1' });
  expect(String(response.body)).toBe(`https ${host} /a?b`);
  expect(String(response.head)).toBe('HTTP/1.1 404 Not Found\r\nset-cookie: a=1\r\nset-cookie: b=café\r\n\r\n');
  expect(String(response.requestHead)).toBe(
    `GET /a?b HTTP/1.1\r\nhost: ${host}\r\naccept: */*\r\naccept-encoding: gzip\r\n\r\n`,
  );
});

test('a server that speaks both is asked in HTTP/1.1', async () => {
  const site = await http2Site((request, response) => response.end(request.httpVersion), { allowHTTP1: true });
  expect(String((await testFetcher().get(site.url, { insecure })).body)).toBe('1.1');
  expect(site.connections).toBe(1);
});

test('HTTP/1.1 is tried once, the connection is kept, and close ends it', async () => {
  const site = await http2Site((request, response) => request.pipe(response));
  const { get, close } = testFetcher();
  for (let n = 0; n < 3; n++) expect(await get(site.url, { insecure })).toMatchObject({ status: 200 });
  expect(site.connections).toBe(2);
  const posted = await get(site.url, { insecure, method: 'POST', body: Buffer.from('a=1') });
  expect([String(posted.body), site.connections]).toEqual(['a=1', 3]);
  await close();
  await expect.poll(() => site.open.size, { timeout: 60_000 }).toBe(0);
});

test('a server that ignores an offer of HTTP/1.1, and does not refuse it, is fetched too', async () => {
  const http2 = createServer(hello);
  const withH2 = createTlsServer({ ...certificate, ALPNProtocols: ['h2'] }, (socket) =>
    http2.emit('connection', socket),
  );
  const withNone = createTlsServer(certificate, (socket) => socket.on('error', () => {}).end());
  const servers = [withNone, withH2];
  const site = await listen(createTcpServer((socket) => servers.shift().emit('connection', socket)));
  expect(await testFetcher().get(site.url, { insecure })).toMatchObject({ status: 200, protocol: 'h2' });
});

test('an HTTP/1 server that hangs up gets the request only once', async () => {
  const site = await rawServer((socket) => socket.end(), { tls: certificate });
  expect(await testFetcher().get(site.url, { insecure })).toMatchObject({ reason: 'connection-lost' });
  expect(site.requests).toHaveLength(1);
});

test.each([httpProxy, socksProxy])('HTTP/2 passes through a tunnel, %#', async (startProxy) => {
  const site = await http2Site(hello);
  const proxy = await startProxy();
  expect(await testFetcher().get(site.url, { insecure, proxy: proxy.url })).toMatchObject({ status: 200 });
});

test('the certificate, the deadline and the size limit hold', async () => {
  const site = await http2Site((request, response) => request.url === '/silent' || response.write('hello'));
  const { get } = testFetcher();
  expect(await get(site.url)).toMatchObject({ reason: 'bad-certificate' });
  expect(await get(site.url, { insecure, maxBodySize: 4 })).toMatchObject({
    body: Buffer.from('hell'),
    truncated: 'length',
  });
  expect(await get(site.url, { insecure, timeoutMs: 1500 })).toMatchObject({ truncated: 'time' });
  expect(await get(`${site.url}silent`, { insecure, timeoutMs: 200 })).toMatchObject({ reason: 'timeout' });
});

test.each(
  Object.entries({
    'a reset stream': ({ stream }) => stream.destroy(new Error('broken')),
    'a cancelled stream': ({ stream }) => stream.close(constants.NGHTTP2_CANCEL),
    'a closed session': ({ stream }) => stream.session.destroy(),
    'a dropped socket': (_response, site) => [...site.open].map((socket) => socket.destroy()),
  }),
)('%s leaves the body truncated', async (_, cut) => {
  const site = await http2Site((_request, response) => {
    response.writeHead(200, { 'content-length': 9 });
    response.write('hello', () => response.stream.session.ping(() => cut(response, site)));
  });
  expect(await testFetcher().get(site.url, { insecure })).toMatchObject({
    body: Buffer.from('hello'),
    truncated: 'disconnect',
  });
});

test('a cancelled stream is known to be cut though it promised no length', async () => {
  const site = await http2Site((_request, response) => {
    const cancel = new AbortController();
    cancel.abort();
    // Node sends CANCEL, and no END_STREAM before it, for a stream that is destroyed by an abort.
    response.write('hello', () => response.stream.session.ping(() => response.stream.destroy(cancel.signal.reason)));
  });
  expect(await testFetcher().get(site.url, { insecure })).toMatchObject({
    body: Buffer.from('hello'),
    truncated: 'disconnect',
  });
});

test('a kept connection that the server sends away is replaced', async () => {
  let requests = 0;
  const site = await http2Site((request, response) =>
    ++requests === 2 ? response.stream.session.destroy() : hello(request, response),
  );
  const { get } = testFetcher();
  for (let n = 0; n < 3; n++) expect(await get(site.url, { insecure })).toMatchObject({ status: 200, truncated: null });
});

test('a body is whole before trailers, and HEAD and 304 need none', async () => {
  const site = await http2Site((request, response) => {
    if (request.url === '/trailers') response.addTrailers({ 'server-timing': 'total;dur=1' });
    else response.writeHead(request.url === '/same' ? 304 : 200, { 'content-length': 5 });
    response.end('hello');
  });
  const { get } = testFetcher();
  for (let n = 0; n < 5; n++) {
    expect(await get(`${site.url}trailers`, { insecure })).toMatchObject({
      body: Buffer.from('hello'),
      truncated: null,
    });
  }
  expect(await get(`${site.url}same`, { insecure })).toMatchObject({ status: 304, truncated: null });
  expect(await get(site.url, { insecure, method: 'HEAD' })).toMatchObject({ status: 200, truncated: null });
});
