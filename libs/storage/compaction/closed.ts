// Which of the workers' files no writer will add to.
import type { CrawlFolder, StoredFile } from '../folder/index.ts';
import { logOf, writerOf } from '../store/index.ts';

/** A writer's files sort in the order in which it began them, and it has only the last one open. */
export class ClosedFiles {
  private readonly isInStore: boolean;
  private readonly liveWriters: ReadonlySet<string>;
  private readonly lastLogs: ReadonlyMap<string, string>;

  /** `liveWriters` must have been asked for after the WARC files were listed, and before the `logs` were. */
  constructor(folder: CrawlFolder, liveWriters: Iterable<string>, logs: readonly StoredFile[]) {
    this.isInStore = folder.store !== undefined;
    this.liveWriters = new Set([...liveWriters].map((id) => `log/${id}`));
    this.lastLogs = new Map(logs.map(({ file }) => [writerOf(file), file]));
  }

  /** For a log or a WARC file. An object is closed once its log is there. */
  has(file: string): boolean {
    const log = logOf(file);
    const writer = writerOf(log);
    const last = this.lastLogs.get(writer) ?? '';
    return !this.liveWriters.has(writer) || log < last || (this.isInStore && log === last);
  }
}
