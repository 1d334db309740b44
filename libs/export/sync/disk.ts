// The files of a synced folder. No link in it is followed, and no name leads out of it.
import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { lstat, mkdir, rmdir, unlink } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { absent, realPathOf } from '../destination.ts';
import type { LedgerEntry } from './ledger.ts';

export const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

export async function digestOfFile(path: string): Promise<string> {
  const hasher = createHash('sha256');
  await pipeline(createReadStream(path), hasher);
  return hasher.digest('hex');
}

/** Whether the file lies in the folder with no link on the way. `root` is a real path. */
async function isInside(root: string, path: string): Promise<boolean> {
  return path.startsWith(root + sep) && (await realPathOf(dirname(path))) === dirname(path);
}

/** What has a name now: a file with this digest, nothing, or an obstacle such as a folder or a link. */
export type Occupant = { readonly digest: string } | 'nothing' | 'obstacle';

export async function occupantOf(root: string, name: string, entry?: LedgerEntry): Promise<Occupant> {
  const path = join(root, name);
  if (!(await isInside(root, path))) return 'obstacle';
  const stats = await lstat(path).catch(absent);
  if (!stats) return 'nothing';
  if (!stats.isFile()) return 'obstacle';
  return { digest: entry?.stamp === stampOf(stats) ? entry.digest : await digestOfFile(path) };
}

/** False if a file stands where a folder is needed. */
export const makeFolderFor = (path: string): Promise<boolean> =>
  mkdir(dirname(path), { recursive: true }).then(
    () => true,
    (error: NodeJS.ErrnoException) =>
      error.code === 'EEXIST' || error.code === 'ENOTDIR' ? false : Promise.reject(error),
  );

/** Also removes the folders that this leaves empty. */
export async function removeFile(root: string, name: string): Promise<void> {
  const path = join(root, name);
  await unlink(path);
  for (let folder = dirname(path); folder !== root; folder = dirname(folder)) await rmdir(folder).catch(absent);
}
