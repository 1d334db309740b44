/** `--sync`: keeps a folder of exported files in step with a crawl. */
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf, UsageError, UserError } from '../../base/index.ts';
import { tryLockFile } from '../../storage/index.ts';
import { folderAt, type PathDestination, writeErrorOf } from '../destination.ts';
import type { ExportJob, ExportOptions } from '../job.ts';
import type { SyncCounts } from '../summary.ts';
import { SyncLedger } from './ledger.ts';
import { type FolderWriter, Sync } from './sync.ts';
import { SyncedFolder } from './synced-folder.ts';

/** No exported name starts with a dot. */
const STATE = '.weft-sync';

/** The options that decide the files' names. */
const layoutOf = ({ format, names }: ExportOptions): string =>
  `--format ${format}${names === 'url' ? ' --names url' : ''}`;

async function syncLocked(job: ExportJob, write: FolderWriter, root: string, overwrite: boolean): Promise<SyncCounts> {
  const ledger = new SyncLedger(join(root, STATE, 'files.sqlite'));
  const draft = join(root, STATE, 'draft');
  try {
    const layout = ledger.claimLayout(layoutOf(job.options));
    if (layout !== layoutOf(job.options)) {
      throw new UsageError(`${job.path} is synced with ${layout}. Give the same again, or another --out.`);
    }
    return await new Sync(job, new SyncedFolder({ root, draft, ledger, overwrite }), ledger).run(write);
  } finally {
    ledger.close();
    await rm(draft, { force: true });
  }
}

export async function syncFolder(
  job: ExportJob,
  write: FolderWriter,
  { path, overwrite }: PathDestination,
): Promise<SyncCounts> {
  const { target } = await folderAt(path);
  let release: (() => void) | undefined;
  try {
    await mkdir(join(target, STATE), { recursive: true });
    release = await tryLockFile(join(target, STATE, 'lock'));
    if (!release) throw new UserError(`Another export is syncing ${path}. Try again when it has ended.`);
    return await syncLocked(job, write, target, overwrite);
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_')) throw writeErrorOf(error, path);
    const fix = 'If it is damaged, delete it, and sync once with --overwrite';
    throw new UserError(`Cannot use ${join(path, STATE)} (${messageOf(error)}). ${fix}.`);
  } finally {
    release?.();
  }
}
