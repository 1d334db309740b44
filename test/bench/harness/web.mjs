import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { addressOf } from './pages.mjs';
import { BenchError, cpuMsOf, start } from './processes.mjs';

function certify(hosts, folder) {
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const names = Array.from({ length: hosts }, (_, host) => `IP:${addressOf(host)}`).join(',');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=bench'.split(' ');
  const files = ['-keyout', key, '-out', certificate];
  execFileSync('openssl', [...request, ...files, '-addext', `subjectAltName=${names}`], { stdio: 'ignore' });
  return { certificate, credentials: { key: readFileSync(key, 'utf8'), cert: readFileSync(certificate, 'utf8') } };
}

/**
 * Starts a generated web of `hosts` × `pages` pages, of `kib` or made from `htmlFiles`, with `latency`, `https` and a
 * percentage `scripted` if wanted.
 */
export async function serveWeb(shape, folder) {
  const { certificate, credentials } = shape.https ? certify(shape.hosts, folder) : {};
  const program = fileURLToPath(new URL('web-server.mjs', import.meta.url));
  const server = start([process.execPath, program], { stdio: ['ignore', 2, 2, 'ipc'] });
  const ask = async (message) => {
    server.send(message, () => {});
    const [reply] = await Promise.race([once(server, 'message'), server.ended.then(() => [])]);
    if (!reply) throw new BenchError('The generated web ended. It needs a file descriptor a host: see ulimit -n.');
    return reply;
  };
  const seeds = await ask({ ...shape, credentials });
  const startUpMs = cpuMsOf(server.pid);
  const account = async () => ({ ...(await ask('account')), cpuMs: cpuMsOf(server.pid) - startUpMs });
  return { seeds, certificate, account, stop: server.stop };
}
