// Proxies for one test. They ask no name server and connect only to loopback: `resolve(name)` gives a name's address,
// or undefined for none. `auth` is the `user:password` to demand. A concurrent test passes its `onTestFinished`.
import { once } from 'node:events';
import { createServer as createHttpServer, request as httpRequest } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, isIP } from 'node:net';
import { onTestFinished } from 'vitest';

function addressOf(host, { resolve = () => '127.0.0.1' }) {
  const address = isIP(host) ? host : resolve(host);
  return address?.startsWith('127.') ? address : undefined;
}

/** `requests` has a line for each: `GET URL`, `CONNECT HOST:PORT` or `SOCKS HOST:PORT`. `stop` and `start` keep the port. */
async function serve(server, scheme, requests, { auth, onTestFinished: atEnd = onTestFinished }) {
  const open = new Set();
  const proxy = {
    url: '',
    port: 0,
    requests,
    connections: 0,
    start: () => once(server.listen(proxy.port, '127.0.0.1'), 'listening'),
    stop() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
  server.on('connection', (socket) => {
    proxy.connections++;
    open.add(socket.on('error', () => {}).on('close', () => open.delete(socket)));
  });
  await proxy.start();
  atEnd(proxy.stop);
  proxy.port = server.address().port;
  const credentials = auth ? `${auth.split(/:(.*)/s, 2).map(encodeURIComponent).join(':')}@` : '';
  proxy.url = `${scheme}://${credentials}127.0.0.1:${proxy.port}`;
  return proxy;
}

function tunnel(client, host, port, granted, refused) {
  if (!host) return void client.end(refused);
  const site = connect({ host, port, noDelay: true });
  site.on('error', () => (site.bytesWritten ? client.destroy() : client.end(refused)));
  client.on('error', () => {}).on('close', () => site.destroy());
  site.on('connect', () => {
    client.write(granted);
    client.pipe(site).pipe(client);
  });
}

/** With `tls`, a certificate and key, it is an https proxy. */
export function httpProxy(options = {}) {
  const { auth, tls } = options;
  const requests = [];
  const admits = ({ headers }) =>
    !auth || headers['proxy-authorization'] === `Basic ${Buffer.from(auth).toString('base64')}`;
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on('request', (request, response) => {
    const url = URL.parse(request.url);
    if (!url) return void response.writeHead(400).end();
    requests.push(`${request.method} ${request.url}`);
    if (!admits(request)) return void response.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    const fail = (error) => response.writeHead(502, { 'proxy-status': `test; error=${error}` }).end();
    const host = addressOf(url.hostname, options);
    if (!host) return void fail('dns_error');
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const path = url.pathname + url.search;
    const onward = httpRequest({ host, port: url.port || 80, path, method: request.method, headers, agent: false });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.rawHeaders)));
    onward.on('error', () => (response.headersSent ? response.destroy() : fail('connection_refused')));
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  });
  server.on('connect', (request, client) => {
    requests.push(`CONNECT ${request.url}`);
    if (!admits(request)) return void client.end('HTTP/1.1 407 Who\r\n\r\n');
    const [host, port] = request.url.split(/:(?=\d+$)/);
    tunnel(client, addressOf(host, options), Number(port), 'HTTP/1.1 200 OK\r\n\r\n', 'HTTP/1.1 502 No\r\n\r\n');
  });
  return serve(server, tls ? 'https' : 'http', requests, options);
}

/** `scheme` is that of its `url`: socks5h unless given. */
export function socksProxy(options = {}) {
  const { auth, scheme = 'socks5h' } = options;
  const requests = [];
  async function talk(client) {
    const next = async () => (await once(client, 'data'))[0];
    const method = auth ? 2 : 0;
    if (!(await next()).subarray(2).includes(method)) return client.end(Buffer.from([5, 255]));
    client.write(Buffer.from([5, method]));
    if (auth) {
      const login = await next();
      const given = `${login.subarray(2, 2 + login[1])}:${login.subarray(3 + login[1])}`;
      if (given !== auth) return client.end(Buffer.from([1, 1]));
      client.write(Buffer.from([1, 0]));
    }
    const command = await next();
    const host = command[3] === 3 ? String(command.subarray(5, -2)) : command.subarray(4, -2).join('.');
    const port = command.readUInt16BE(command.length - 2);
    requests.push(`SOCKS ${host}:${port}`);
    const reply = (code) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    tunnel(client, addressOf(host, options), port, reply(0), reply(4));
  }
  return serve(
    createServer((client) => talk(client).catch(() => client.destroy())),
    scheme,
    requests,
    options,
  );
}

/** Takes connections, and does `misbehave(socket)` at the first bytes of each. */
export function brokenProxy(scheme, misbehave, options = {}) {
  return serve(
    createServer((socket) => socket.once('data', () => misbehave(socket))),
    scheme,
    [],
    options,
  );
}
