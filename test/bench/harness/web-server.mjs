// Serves the generated web, a loopback address a host, and keeps account of what is asked of it. It answers on bare
// sockets, since node:http would cost about as much a page as the fastest crawler does.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { addressOf, isScripted, makeBundle, pageWriter, pathOf, SHELL } from './pages.mjs';
import { realPageWriter } from './real-pages.mjs';

process.on('disconnect', () => process.exit());
const [{ hosts, pages, kib, latency = 0, scripted = 0, htmlFiles, credentials }] = await once(process, 'message');
const secureContexts = credentials?.map((each) => tls.createSecureContext(each));
const now = () => performance.timeOrigin + performance.now();

let port = 0;
const originOf = (host) => `${credentials ? 'https' : 'http'}://${addressOf(host)}:${port}`;
const write = pageWriter({ hosts, pages, kib }, originOf);
const bundle = makeBundle();
/** A host that is no seed. Real pages' outward links lead to it, so that a crawler which strays is noticed. */
const OUTSIDE = hosts;
let writeReal;
const HTML = 'text/html; charset=utf-8';

const expected = hosts * pages;
const served = new Uint8Array(expected);
const [open, answeredAt] = [new Uint16Array(hosts), new Float64Array(hosts)];
/** `tenths` are the times at which each tenth of the pages had been served. */
const account = {
  expected,
  fetched: 0,
  repeated: 0,
  forbidden: 0,
  strayed: 0,
  gzipped: 0,
  bodyBytes: 0,
  mostSockets: 0,
  tenths: [],
};
let sockets = 0;

function answerWithRealPage(host, page, isGzipped) {
  const body = writeReal(host + page, write.inset(host, page), isGzipped);
  account.bodyBytes += body.length;
  if (isGzipped) account.gzipped++;
  return ['200 OK', HTML, body, isGzipped ? 'Content-Encoding: gzip\r\n' : ''];
}

/** A scripted page counts as served once its content has been asked for. */
function answer(host, path, acceptsGzip) {
  if (path === '/robots.txt') return ['200 OK', 'text/plain', 'User-agent: *\nDisallow: /private/\n'];
  if (path === '/bundle.js') return ['200 OK', 'text/javascript', bundle, 'Cache-Control: max-age=3600\r\n'];
  if (path.startsWith('/private/')) account.forbidden++;
  const page = Number(/(\d+)\.html$/.exec(path)?.[1] ?? 0);
  const isData = path === `/api${pathOf(page)}`;
  if (page >= pages || (path !== pathOf(page) && !isData)) return ['404 Not Found', 'text/plain', 'Not found'];
  if (isScripted(page, scripted) && !isData) return ['200 OK', HTML, SHELL];
  account[served[host * pages + page] ? 'repeated' : 'fetched']++;
  served[host * pages + page] = 1;
  while (account.fetched * 10 >= (account.tenths.length + 1) * expected) account.tenths.push(now());
  if (writeReal) return answerWithRealPage(host, page, acceptsGzip);
  const html = write.whole(host, page);
  return isData ? ['200 OK', 'application/json', JSON.stringify({ html })] : ['200 OK', HTML, html];
}

function respond(host, socket, request) {
  const path = request.split(' ', 2)[1] ?? '';
  account.firstAt ??= now();
  const gap = open[host]++ > 0 ? 0 : answeredAt[host] ? now() - answeredAt[host] : undefined;
  if (gap !== undefined) account.leastGapMs = Math.min(gap, account.leastGapMs ?? gap);
  const send = () => {
    const [status, type, body, moreHeaders = ''] = answer(host, path, /^accept-encoding:.*gzip/im.test(request));
    open[host]--;
    account.lastAt = now();
    answeredAt[host] = account.lastAt;
    const head = `HTTP/1.1 ${status}\r\nContent-Type: ${type}\r\nContent-Length: ${body.length}\r\nConnection: keep-alive`;
    socket.cork();
    socket.write(`${head}\r\n${moreHeaders}\r\n`, 'latin1');
    socket.write(body, 'latin1');
    socket.uncork();
  };
  if (latency > 0) setTimeout(send, latency);
  else send();
}

function accept(host, plain) {
  const secureContext = secureContexts?.[host];
  const socket = secureContext ? new tls.TLSSocket(plain, { isServer: true, secureContext }) : plain;
  account.mostSockets = Math.max(account.mostSockets, ++sockets);
  let unread = '';
  socket.on('error', () => {}).on('close', () => sockets--);
  socket.on('data', (bytes) => {
    const heads = (unread + bytes.toString('latin1')).split('\r\n\r\n');
    unread = heads.pop();
    for (const head of heads) respond(host, socket, head);
  });
}

for (let host = 0; host < hosts; host++) {
  const server = net.createServer({ noDelay: true }, (socket) => accept(host, socket));
  await once(server.listen(port, addressOf(host)), 'listening');
  port = server.address().port;
}
if (htmlFiles) {
  const outside = net.createServer((socket) => {
    account.strayed++;
    socket.destroy();
  });
  await once(outside.listen(port, addressOf(OUTSIDE)), 'listening');
  writeReal = realPageWriter(htmlFiles, pages, `http://${addressOf(OUTSIDE)}:${port}`);
}
process.on('message', () => process.send(account));
process.send(Array.from({ length: hosts }, (_, host) => `${originOf(host)}/`));
