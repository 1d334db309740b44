import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ExportedFile } from '../job.ts';
import { digestOfFile, makeFolderFor, type Occupant, occupantOf, removeFile, stampOf } from './disk.ts';
import type { LedgerEntry, SyncLedger } from './ledger.ts';

export type WriteOutcome = 'added' | 'changed' | 'unchanged' | 'in-the-way';

const digestOf = (occupant: Occupant): string | undefined =>
  typeof occupant === 'string' ? undefined : occupant.digest;

function isOwn(occupant: Occupant, entry: LedgerEntry | undefined): boolean {
  const digest = digestOf(occupant);
  return digest !== undefined && (digest === entry?.digest || digest === entry?.earlierDigest);
}

interface SyncedFolderOptions {
  /** A real path. */
  readonly root: string;
  /** Where a file is written before it gets its name. */
  readonly draft: string;
  readonly ledger: SyncLedger;
  /** Also replace files that someone else wrote or edited. */
  readonly overwrite: boolean;
}

/** Changes a folder and its ledger in such an order that, after a kill at any point, each file is whole and known. */
export class SyncedFolder {
  private readonly options: SyncedFolderOptions;

  constructor(options: SyncedFolderOptions) {
    this.options = options;
  }

  /** Whether the page's files are all there as they were made from this source. */
  async isCurrent(url: string, source: string): Promise<boolean> {
    const { root, ledger } = this.options;
    const entries = ledger.filesOf(url);
    for (const entry of entries) {
      if (entry.source !== source || digestOf(await occupantOf(root, entry.name, entry)) !== entry.digest) return false;
    }
    return entries.length > 0;
  }

  async write({ name, record: { url }, content, version: givenVersion }: ExportedFile): Promise<WriteOutcome> {
    const { root, draft, ledger, overwrite } = this.options;
    const entry = ledger.filesOf(url).find((each) => each.name === name);
    const occupant = await occupantOf(root, name, entry);
    if (occupant === 'obstacle') return 'in-the-way';
    await rm(draft, { force: true });
    await writeFile(draft, content, { flag: 'wx' });
    const digest = await digestOfFile(draft);
    const version = givenVersion ?? digest;
    const present = digestOf(occupant);
    if (entry?.version === version && present === entry.digest) return 'unchanged';

    const path = join(root, name);
    const written = { name, url, source: null, version, digest, earlierDigest: present ?? null };
    if (present === digest) {
      ledger.put({ ...written, stamp: stampOf(await stat(path)) });
      return 'unchanged';
    }
    const mayReplace = occupant === 'nothing' || overwrite || isOwn(occupant, entry);
    if (!mayReplace || !(await makeFolderFor(path))) return 'in-the-way';
    ledger.put({ ...written, stamp: stampOf(await stat(draft)) });
    await rename(draft, path);
    return present ? 'changed' : 'added';
  }

  /** A file that someone has edited stays, and is theirs from now on. */
  async remove(entry: LedgerEntry): Promise<'removed' | 'kept' | 'missing'> {
    const { root, ledger } = this.options;
    // The stamp is not trusted here, since a removal cannot be undone.
    const occupant = await occupantOf(root, entry.name);
    const isRemoved = isOwn(occupant, entry);
    if (isRemoved) await removeFile(root, entry.name);
    ledger.forget(entry.name);
    if (occupant === 'nothing') return 'missing';
    return isRemoved ? 'removed' : 'kept';
  }
}
