import { dirname } from 'node:path';
import { codeOf, messageOf, UserError } from '../../base/index.ts';
import type { CrawlFolder } from './folder.ts';

/**
 * `crawl` is held by a running `weft crawl`, `redis` by whoever runs the folder's private Redis, and `handover` by
 * whoever needs `crawl` to stay in the same hands for a moment. `webhook` is held by its sender, and
 * `compaction` while the logs are rewritten.
 */
export type LockName = 'crawl' | 'redis' | 'handover' | 'webhook' | 'compaction';

/**
 * Takes a lock and returns its release, or undefined if another holds it. Node has no file locks, so SQLite's serve:
 * the kernel drops them however their holder ends, and they hold across containers.
 */
export async function tryLockFile(path: string): Promise<(() => void) | undefined> {
  const { default: Database } = await import('libsql');
  try {
    const database = new Database(path, { timeout: 0 });
    try {
      database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      database.close();
      if (/^SQLITE_(BUSY|LOCKED)/.test(codeOf(error) ?? '')) return undefined;
      throw error;
    }
    return () => {
      if (!database.open) return;
      database.exec('ROLLBACK');
      database.close();
    };
  } catch (error) {
    throw new UserError(`Cannot write to ${dirname(path)} (${messageOf(error)}). Make it writable.`);
  }
}

export const tryLock = (folder: CrawlFolder, name: LockName): Promise<(() => void) | undefined> =>
  tryLockFile(folder.pathOf(`.${name}.lock`));
