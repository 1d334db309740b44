import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { addressOf } from './pages.mjs';
import { BenchError, cpuMsOf, start } from './processes.mjs';

/** A real certificate has a few names. One with a thousand would cost each connection 200 KB. */
const NAMES_A_CERTIFICATE = 10;

/** An authority, and for each host a certificate from it. */
function certify(hosts, folder) {
  const [authorityKey, certificate] = [join(folder, 'authority-key.pem'), join(folder, 'authority.pem')];
  const [key, leaf] = [join(folder, 'key.pem'), join(folder, 'leaf.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  const issue = (...flags) => execFileSync('openssl', [...request, ...flags], { stdio: 'ignore' });
  issue('-subj', '/CN=bench authority', '-keyout', authorityKey, '-out', certificate);
  const credentials = [];
  for (let first = 0; first < hosts; first += NAMES_A_CERTIFICATE) {
    const names = Array.from({ length: NAMES_A_CERTIFICATE }, (_, at) => `IP:${addressOf(first + at)}`);
    const signer = ['-CA', certificate, '-CAkey', authorityKey];
    const extensions = ['-addext', `subjectAltName=${names}`, '-addext', 'basicConstraints=CA:FALSE'];
    issue('-subj', '/CN=bench', '-keyout', key, '-out', leaf, ...signer, ...extensions);
    const own = { key: readFileSync(key, 'utf8'), cert: readFileSync(leaf, 'utf8') + readFileSync(certificate) };
    credentials.push(...names.map(() => own));
  }
  return { certificate, credentials };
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
