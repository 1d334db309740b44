// The Redis that a crawl keeps in its own folder when it is given none.
import { join } from 'node:path';
import which from 'which';
import { UserError } from '../base/index.ts';
import { PACKAGE_ROOT } from '../config/index.ts';
import { type PrivateRedis, servesDirectory, startPrivateRedis } from '../frontier/index.ts';
import { type CrawlFolder, tryLock } from '../storage/index.ts';
import { PRIVATE_DIRECTORY } from './private-directory.ts';
import { noteHome, refuseCopyInStore } from './renamed.ts';

/** `npm run setup` puts a server here when the system has none, or one that is too old. */
const TOOLS_DIRECTORY = join(PACKAGE_ROOT, '.tools', 'redis', 'bin');

const INSTALL_COMMANDS = {
  'apt-get': 'sudo apt-get install redis-server',
  dnf: 'sudo dnf install valkey',
  brew: 'brew install redis',
  micromamba: 'micromamba install -c conda-forge redis-server',
} as const;

const findProgram = (name: string): string | null =>
  which.sync(name, { path: TOOLS_DIRECTORY, nothrow: true }) ?? which.sync(name, { nothrow: true });

export function redisProgram(): string {
  const program = findProgram('redis-server') ?? findProgram('valkey-server');
  if (program) return program;
  const usable = Object.entries(INSTALL_COMMANDS).find(([manager]) => findProgram(manager));
  const command = usable?.[1] ?? INSTALL_COMMANDS['apt-get'];
  throw new UserError(
    `Neither redis-server nor valkey-server is on PATH. Give --redis URL, or install one: ${command}`,
  );
}

/** Starts the folder's private Redis, unless another process runs it. */
export async function ownRedis(folder: CrawlFolder, onRestart?: () => void): Promise<PrivateRedis | undefined> {
  const program = redisProgram();
  const release = await tryLock(folder, 'redis');
  if (!release) return undefined;
  try {
    await refuseCopyInStore(folder);
    await noteHome(folder);
    const server = await startPrivateRedis(program, folder.pathOf(PRIVATE_DIRECTORY), onRestart);
    return { url: server.url, stop: () => server.stop().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

/** The address of the folder's private Redis, as of its last start. */
export async function privateUrl(folder: CrawlFolder): Promise<string | undefined> {
  const socket = await folder.text(`${PRIVATE_DIRECTORY}/socket`);
  return socket && `unix://${socket}`;
}

/** As `privateUrl`, but only while a server runs there that is this folder's own. */
export async function livePrivateUrl(folder: CrawlFolder): Promise<string | undefined> {
  const url = await privateUrl(folder);
  const isOwn = url && (await servesDirectory(url.slice('unix://'.length), folder.pathOf(PRIVATE_DIRECTORY)));
  return isOwn ? url : undefined;
}
