// An export is written under a hidden draft name, and takes its own only when it is whole.
import { randomBytes } from 'node:crypto';
import { createWriteStream, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Writable } from 'node:stream';
import { codeOf, messageOf, UsageError, UserError } from '../base/index.ts';
import type { Chunks, ExportedFile } from './job.ts';
import { batched, writeToStream } from './stream.ts';

export interface PathDestination {
  readonly path: string;
  readonly overwrite: boolean;
}

export type ExportDestination = PathDestination | { readonly stream: Writable };

/** For `catch`, where a path that cannot be used counts as one that does not exist. */
export const absent = (): undefined => undefined;

const takenError = (path: string, state = 'exists'): UserError =>
  new UserError(`${path} ${state}. Choose another --out, or add --overwrite.`);

/** A path with its links resolved, though its end need not exist. */
export async function realPathOf(path: string): Promise<string> {
  const full = resolve(path);
  const real = await fs.realpath(full).catch(absent);
  return real ?? (dirname(full) === full ? full : join(await realPathOf(dirname(full)), basename(full)));
}

export async function checkOutside(path: string, crawl: string): Promise<void> {
  if (path === '') throw new UsageError('--out is empty. Give it a path.');
  if (`${await realPathOf(path)}${sep}`.startsWith(`${await realPathOf(crawl)}${sep}`)) {
    throw new UsageError(`${path} is in the crawl's own folder, which an export never changes. Choose another --out.`);
  }
}

/** The file system's errors are the user's to mend. Any other stays as it is. */
export const writeErrorOf = (error: unknown, path: string): unknown =>
  error instanceof Error && 'syscall' in error ? new UserError(`Cannot export to ${path}: ${messageOf(error)}`) : error;

async function withDraft(directory: string, path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const draft = join(directory, `.weft-export-${randomBytes(4).toString('hex')}`);
  try {
    await fs.mkdir(directory, { recursive: true });
    await write(draft);
  } catch (error) {
    throw writeErrorOf(error, path);
  } finally {
    await fs.rm(draft, { recursive: true, force: true }).catch(absent);
  }
}

export async function writeFile(chunks: Chunks, { path, overwrite }: PathDestination): Promise<void> {
  const present = await fs.stat(path).catch(absent);
  if (present?.isDirectory() || path.endsWith('/')) {
    throw new UsageError(`${path} is a folder, and this format is one file. Give --out a file's name.`);
  }
  if (present && !present.isFile()) return writeDevice(chunks, path);
  if (present && !overwrite) throw takenError(path);
  const target = await realPathOf(path);
  await withDraft(dirname(target), path, async (draft) => {
    await fs.writeFile(draft, batched(chunks), { flag: 'wx', flush: true });
    if (overwrite) return fs.rename(draft, target);
    // Linking fails if the name was taken meanwhile. File systems with no hard links get a plain rename.
    await fs.link(draft, target).catch((error: unknown) => {
      if (codeOf(error) === 'EEXIST') throw takenError(path);
      return fs.rename(draft, target);
    });
  });
}

/** A named pipe or a device, such as /dev/null, is written to and never replaced. */
async function writeDevice(chunks: Chunks, path: string): Promise<void> {
  const stream = createWriteStream(path);
  await writeToStream(chunks, stream).finally(() => stream.destroy());
}

/** Moves a draft's files into a folder. Its other files stay, and no link in it is followed. */
async function merge(draft: string, target: string): Promise<void> {
  for await (const entry of await fs.opendir(draft)) {
    const from = join(draft, entry.name);
    const to = join(target, entry.name);
    const present: Stats | undefined = await fs.lstat(to).catch(absent);
    if (entry.isDirectory() && present?.isDirectory()) await merge(from, to);
    else {
      if (entry.isDirectory() && present) await fs.unlink(to);
      await fs.rename(from, to);
    }
  }
}

/** Where a folder of files would go, and whether it is there already. */
export async function folderAt(path: string): Promise<{ target: string; exists: boolean }> {
  const target = await realPathOf(path);
  const present = await fs.stat(target).catch(absent);
  if (present && !present.isDirectory()) {
    throw new UsageError(`${path} is a file, and this format is a folder of files. Choose another --out.`);
  }
  return { target, exists: present !== undefined };
}

export async function writeFolder(
  files: AsyncIterable<Pick<ExportedFile, 'name' | 'content'>>,
  { path, overwrite }: PathDestination,
): Promise<void> {
  const { target, exists } = await folderAt(path);
  await withDraft(exists ? target : dirname(target), path, async (draft) => {
    if (exists && !overwrite && (await fs.readdir(target)).length > 0) throw takenError(path, 'is not empty');
    await fs.mkdir(draft);
    let made = draft;
    for await (const { name, content } of files) {
      const file = join(draft, name);
      if (dirname(file) !== made) await fs.mkdir(dirname(file), { recursive: true });
      made = dirname(file);
      await fs.writeFile(file, content, { flag: 'wx' });
    }
    await (exists ? merge(draft, target) : fs.rename(draft, target));
  });
}
