// Three of Debian's manuals behind nginx, whose log is the account.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Parser } from 'htmlparser2';
import { which } from '../../../scripts/setup/shell.mjs';
import { addressOf } from './pages.mjs';
import { BenchError, cpuMsOf, start } from './processes.mjs';

const DOCS = '/usr/share/doc';
const python = existsSync(DOCS) && readdirSync(DOCS).find((name) => existsSync(`${DOCS}/${name}/html/library`));
const ROOTS = [`${python}/html`, 'postgresql-doc-15/html', 'apache2-doc/manual'].map((path) => join(DOCS, path));

/** What the real pages are made of, unless another folder is given. */
export const PYTHON_LIBRARY = join(ROOTS[0], 'library');

/** The pages that links lead to from a front page, found in the files without any of the crawlers. */
function reachable(root, host) {
  const [met, pages] = [new Set(['/']), []];
  for (const path of met) {
    const file = join(root, decodeURI(path).replace(/\/$/, '/index.html'));
    if (!file.endsWith('.html') || !statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    pages.push(`${addressOf(host)} ${path}`);
    const onopentag = (name, { href }) => {
      const url = name === 'a' && href !== undefined && URL.parse(href, `http://manual${path}`);
      if (url?.host === 'manual') met.add(url.pathname);
    };
    new Parser({ onopentag }).end(readFileSync(file, 'latin1'));
  }
  return pages;
}

let expected;

async function freePort() {
  const server = createServer().listen(0, addressOf(0));
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const configOf = (port) => `daemon off; master_process off; pid nginx.pid; events {}
http {
  types { text/html html; text/css css; text/plain txt; }
  default_type application/octet-stream;
  sendfile on;
  keepalive_requests 1000000;
  ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path temp;`).join(' ')}
  log_format account '$msec $status $server_addr $request_uri';
  access_log access.log account;
  ${ROOTS.map((root, host) => `server { listen ${addressOf(host)}:${port}; root ${root}; }`).join('\n')}
}`;

function listens(port) {
  const socket = connect(port, addressOf(ROOTS.length - 1));
  return once(socket, 'connect').then(
    () => socket.destroy(),
    () => false,
  );
}

export async function serveManuals(folder) {
  const nginx = which('nginx') ?? which('nginx', ['/usr/sbin']);
  if (!nginx || !ROOTS.every((root) => existsSync(root))) {
    throw new BenchError('Install the manuals: sudo apt-get install nginx python3-doc postgresql-doc-15 apache2-doc');
  }
  expected ??= new Set(ROOTS.flatMap(reachable));
  const port = await freePort();
  writeFileSync(join(folder, 'nginx.conf'), configOf(port));
  const server = start([nginx, '-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: ['ignore', 2, 2] });
  while (!(await listens(port))) {
    if (server.exitCode !== null) throw new BenchError('nginx did not start.');
    await sleep(20);
  }
  const account = () => {
    const lines = readFileSync(join(folder, 'access.log'), 'utf8').trim().split('\n');
    const hits = lines.map((line) => / 200 (.*)/.exec(line)?.[1]).filter((page) => expected.has(page));
    const [firstAt, lastAt] = [lines[0], lines.at(-1)].map((line) => Number.parseFloat(line) * 1000);
    const fetched = new Set(hits).size;
    const counts = { expected: expected.size, fetched, repeated: hits.length - fetched, forbidden: 0 };
    return { ...counts, firstAt, lastAt, cpuMs: cpuMsOf(server.pid) };
  };
  return { seeds: ROOTS.map((_, host) => `http://${addressOf(host)}:${port}/`), account, stop: server.stop };
}
