import { once } from 'node:events';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { createFetcher } from '../../libs/http/fetch/index.ts';

export const ok = (body) => `HTTP/1.1 200 OK\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

/** A loopback server for one test, which calls `answer(socket, request, nth)` for each request's head. */
export async function rawServer(answer, { host = '127.0.0.1', tls = undefined } = {}) {
  const site = { url: '', port: 0, requests: [], connections: 0, open: new Set() };
  const serve = (socket) => {
    site.connections++;
    site.open.add(socket.setNoDelay());
    socket.on('error', () => {}).on('close', () => site.open.delete(socket));
    socket.on('data', (piece) => {
      const request = piece.toString('latin1');
      if (/^[A-Z]+ \//.test(request)) answer(socket, request, site.requests.push(request));
    });
  };
  const server = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(server.listen(0, host), 'listening');
  site.port = server.address().port;
  site.url = `${tls ? 'https' : 'http'}://${host}:${site.port}/`;
  onTestFinished(() => {
    server.close();
    for (const socket of site.open) socket.destroy();
  });
  return site;
}

/** A fetcher for one test, which may reach only loopback. */
export function testFetcher(settings = {}) {
  const fetcher = createFetcher(settings);
  onTestFinished(() => fetcher.close());
  const allows = (address) => address === '::1' || address.startsWith('127.');
  const defaults = { headers: {}, timeoutMs: 60_000, maxBodySize: 1e7, insecure: false, allows };
  return { get: (url, request = {}) => fetcher.fetch({ url, ...defaults, ...request }), close: fetcher.close };
}
