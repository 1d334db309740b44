import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { until } from '../support/until.ts';

export const PASSWORD = 'correct-horse-7';

/** PHP with no way to make a request, look up a name or send mail. */
const OFFLINE = [
  'allow_url_fopen=0',
  'disable_functions=curl_init,curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,gethostbyaddr,gethostbyname,dns_get_record,mail',
].flatMap((setting) => ['-d', setting]);

export const runPhp = (code, cwd) => execFileSync('php', [...OFFLINE, '-r', code], { cwd, stdio: 'pipe' });

/** Copies what a Debian package installed, so that the machine's own files stay as they are. */
export function copyInstalled(from, to) {
  if (!existsSync(from)) throw new Error(`${from} is missing. docs/login.md names the packages to install.`);
  execFileSync('cp', ['-rL', from, to]);
}

/** Starts a server that ends with the test, and waits until it prints a match of `ready`. */
export async function startServer(world, program, args, ready) {
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  world.cleanups.push(() => child.kill('SIGKILL') && closed);
  let output = '';
  child.stderr.on('data', (text) => (output += text));
  await until(() => ready.test(output) || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`${program} ended:\n${output}`);
  return ready.exec(output)[0];
}

/** Serves a folder on loopback, and gives its origin. */
export const servePhp = (world, folder) =>
  startServer(
    world,
    'php',
    [...OFFLINE, '-d', 'opcache.enable_cli=1', '-q', '-S', '127.0.0.1:0', '-t', folder],
    /http:\/\/[\d.:]+(?=\))/,
  );
