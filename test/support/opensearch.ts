import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { certificate } from './certificate.ts';
import { freePort } from './redis.ts';
import { until } from './until.ts';

/** Where conda-forge's `opensearch` is installed. */
const PREFIX = process.env.OPENSEARCH_PREFIX ?? fileURLToPath(new URL('../../.tools/opensearch', import.meta.url));
const NOBODY = 65534;
/** The modules that a plain index needs. Some others could fetch from outside. */
const MODULES = ['analysis-common', 'lang-painless', 'transport-netty4'];
const JAVA = ['jvm', 'libstdc++.so.6', 'libgcc_s.so.1', 'libz.so.1'];
const THRIFTY_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xms384m', '-Xmx384m'];

/** For measuring: all compilers, and the heap that it ships with. */
export const USUAL_JVM = ['-XX:+UseG1GC', '-Xms1g', '-Xmx1g'];

export const hasOpenSearch = existsSync(join(PREFIX, 'libexec/opensearch'));
export const NO_OPENSEARCH = `There is no OpenSearch: micromamba create -p ${PREFIX} -c conda-forge opensearch`;

/** A home of its own, as the user that it runs as may not be able to read the checkout. */
function makeHome(jvmOptions) {
  const home = mkdtempSync(join(tmpdir(), 'weft-opensearch-'));
  for (const part of ['agent', 'bin', 'lib', 'config/log4j2.properties', ...MODULES.map((name) => `modules/${name}`)]) {
    cpSync(join(PREFIX, 'libexec/opensearch', part), join(home, part), { recursive: true });
  }
  for (const part of JAVA)
    cpSync(join(PREFIX, 'lib', part), join(home, 'java', part), { recursive: true, dereference: true });
  for (const part of ['plugins', 'logs', 'tmp']) mkdirSync(join(home, part));
  const options = [...jvmOptions, '-javaagent:agent/opensearch-agent.jar', `-Djava.io.tmpdir=${join(home, 'tmp')}`];
  writeFileSync(join(home, 'config/jvm.options'), options.join('\n'));
  return home;
}

/** A real server on loopback. `cpuSeconds` counts its process since the last start. */
export async function startOpenSearch({ jvmOptions = THRIFTY_JVM } = {}) {
  const home = makeHome(jvmOptions);
  // An address of its own, so that no outgoing connection can take its port while it is down.
  const host = `127.5.${process.pid % 250}.${1 + Math.floor(Math.random() * 250)}`;
  const port = await freePort(host);
  const settings = {
    'discovery.type': 'single-node',
    'node.name': 'test',
    'network.host': host,
    'http.port': port,
    'transport.port': 0,
    'cluster.routing.allocation.disk.threshold_enabled': false,
    'indices.breaker.total.use_real_memory': false,
  };
  writeFileSync(join(home, 'config/opensearch.yml'), JSON.stringify(settings));
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
  const env = {
    PATH: '/usr/bin:/bin',
    OPENSEARCH_JAVA_HOME: join(home, 'java/jvm'),
    OPENSEARCH_TMPDIR: join(home, 'tmp'),
  };
  const url = `http://${host}:${port}`;
  let child;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const server = {
    url,
    /** Asks as a user's own program would. */
    async ask(method, path, body) {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(`${url}/${path}`, { method, headers, body: body && JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
      return response.json();
    },
    async start() {
      let output = '';
      child = spawn(join(home, 'bin/opensearch'), [], { ...user, cwd: home, env, stdio: ['ignore', 'pipe', 'pipe'] });
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
      const isReady = () => server.ask('GET', '_cluster/health?wait_for_status=yellow&timeout=1s');
      await until(() => !isRunning() || isReady(), { timeout: 240_000, every: 200 });
      if (!isRunning()) throw new Error(`OpenSearch did not start:\n${output}`);
    },
    cpuSeconds() {
      const [user, system] = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(' ').slice(13, 15);
      return (Number(user) + Number(system)) / 100;
    },
    async kill() {
      if (isRunning() && child.kill('SIGKILL')) await once(child, 'exit');
    },
    async close() {
      await server.kill();
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  await server.start().catch(async (error) => {
    await server.close();
    throw error;
  });
  return server;
}

/**
 * A proxy before the server, which can ask for a password, speak TLS and play faults. `fault` may be set to a function
 * of a request. It gives `{ status, body }` to answer in the server's place, 'drop' to hang up, or `{ send, reply }` to
 * change the request's text and the response's body.
 */
export async function startFront(server, { tls = false, password } = {}) {
  const expected = password && `Basic ${Buffer.from(`weft:${password}`).toString('base64')}`;
  const front = { requests: [], fault: undefined };
  async function serve(request, response) {
    const { method, url: path, headers } = request;
    const seen = { method, path, text: await textOf(request), authorization: headers.authorization };
    front.requests.push(seen);
    const fault = expected && headers.authorization !== expected ? { status: 401 } : await front.fault?.(seen);
    if (fault === 'drop') return response.destroy();
    const json = { 'content-type': 'application/json' };
    if (fault?.status) return response.writeHead(fault.status, json).end(JSON.stringify(fault.body ?? {}));
    const answer = await fetch(server.url + path, {
      method,
      headers: json,
      body: (fault?.send ?? seen.text) || undefined,
    });
    const body = await answer.json();
    return response.writeHead(answer.status, json).end(JSON.stringify(fault?.reply?.(body) ?? body));
  }
  const listener = (request, response) => serve(request, response).catch(() => response.destroy());
  const proxy = (tls ? createSecureServer(certificate, listener) : createServer(listener)).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  front.address = `${tls ? 'https' : 'http'}://127.0.0.1:${proxy.address().port}`;
  front.url = password ? front.address.replace('//', `//weft:${encodeURIComponent(password)}@`) : front.address;
  front.close = () => proxy.close().closeAllConnections();
  return front;
}
