import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, sleep, UserError } from '../../base/index.ts';

// The shell ends the server when its standard input closes, which it does however this process ends, kill -9 too.
const WATCHDOG = `exec 3<&0
"$@" </dev/null & server=$!
(read -r _ <&3; kill "$server") & watcher=$!
wait "$server"; status=$?
kill "$watcher"; rmdir "$0"; exit "$status"`;

const STOP_MS = 2000;

export interface PrivateRedis {
  readonly url: string;
  stop(): Promise<void>;
}

/** Sends one command, and gives the start of the reply, or undefined if nothing listens. */
function send(socket: string, command: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    let reply: string | undefined;
    const client = connect(socket, () => {
      reply = '';
      client.write(`${command}\r\n`);
    });
    client.on('data', (data) => {
      reply = data.toString();
      client.destroy();
    });
    client.on('error', () => {}).on('close', () => resolve(reply));
  });
}

async function isSameDirectory(one: string, other: string): Promise<boolean> {
  const [a, b] = await Promise.all([one, other].map((path) => stat(path, { bigint: true }).catch(() => undefined)));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** Whether the server at `socket` keeps its files in `directory`. A copied folder names the original's socket. */
export async function servesDirectory(socket: string, directory: string): Promise<boolean> {
  // A server that is busy with a script, or is closing, does not say.
  for (; ; await sleep(20)) {
    const reply = await send(socket, 'CONFIG GET dir');
    if (reply === undefined) return false;
    if (reply.startsWith('*')) return isSameDirectory(directory, reply.split('\r\n')[4] ?? '');
  }
}

/** A server whose owner was killed is on its way out. Two must never share the files. */
async function endLeftover(directory: string): Promise<void> {
  const socket = await readFile(join(directory, 'socket'), 'utf8').catch(() => undefined);
  if (!socket || !(await servesDirectory(socket, directory))) return;
  while ((await send(socket, 'SHUTDOWN NOSAVE')) !== undefined) await sleep(20);
}

function argumentsOf(directory: string, socket: string): string[] {
  const settings = {
    port: 0,
    unixsocket: socket,
    unixsocketperm: 700,
    dir: directory,
    logfile: 'redis.log',
    loglevel: 'warning',
    appendonly: 'yes',
    appendfsync: 'everysec',
    save: '',
    'maxmemory-policy': 'noeviction',
    // BullMQ's delayed jobs fire on this beat.
    hz: 100,
  };
  return Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
}

async function failure(directory: string): Promise<UserError> {
  const log = join(directory, 'redis.log');
  const last = (await readFile(log, 'utf8').catch(() => '')).trim().split('\n').at(-1);
  return new UserError(
    `The private Redis did not start${last ? ` (${last.replace(/^.*? # /, '')})` : ''}. See ${log}.`,
  );
}

/**
 * Runs a server with its data in `directory`, reached only through a socket that is this user's alone. It is started
 * again if it dies. The caller must hold the folder's lock.
 */
export async function startPrivateRedis(
  program: string,
  directory: string,
  onRestart: () => void = () => {},
): Promise<PrivateRedis> {
  let socket: string;
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await endLeftover(directory);
    // A socket's path may have only about 100 bytes, so it cannot be in the crawl's folder.
    socket = join(await mkdtemp(join(tmpdir().length < 70 ? tmpdir() : '/tmp', 'weft-')), 'redis.sock');
    await writeFile(join(directory, 'socket'), socket);
  } catch (error) {
    throw new UserError(`Cannot write to ${directory} (${codeOf(error) ?? messageOf(error)}). Make it writable.`);
  }
  let isStopping = false;
  let child: ChildProcess;
  let ended: Promise<unknown>;
  const launch = (): void => {
    // Detached, so that a Ctrl-C meant for the crawl leaves Redis up for the last commits.
    child = spawn('/bin/sh', ['-c', WATCHDOG, dirname(socket), program, ...argumentsOf(directory, socket)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.stdin?.on('error', () => {});
    ended = once(child, 'exit').catch(() => {});
  };
  const isRunning = (): boolean => child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  const keepUp = async (): Promise<void> => {
    for (await ended; !isStopping; await ended) {
      onRestart();
      await sleep(200);
      await mkdir(dirname(socket), { recursive: true, mode: 0o700 }).catch(() => {});
      if (!isStopping) launch();
    }
  };
  const stop = async (): Promise<void> => {
    isStopping = true;
    child.stdin?.end();
    // A server that is frozen or stuck has its append-only file to come back from.
    const { pid } = child;
    const deadline = setTimeout(() => pid && isRunning() && process.kill(-pid, 'SIGKILL'), STOP_MS);
    await ended;
    clearTimeout(deadline);
    await rm(dirname(socket), { recursive: true, force: true });
  };
  launch();
  while ((await send(socket, 'PING')) === undefined) {
    if (!isRunning()) {
      await stop();
      throw await failure(directory);
    }
    await sleep(5);
  }
  void keepUp();
  return { url: `unix://${socket}`, stop };
}
