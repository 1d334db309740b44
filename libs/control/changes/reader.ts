import { sleep } from '../../base/index.ts';
import { type Settings, type Since, settingsOf, storedOptions } from '../../config/index.ts';
import { type ChangeKind, fingerprint, type PageRecord } from '../../model/index.ts';
import { type Change, type NextVisit, Versions } from '../../recrawl/index.ts';
import { type CrawlFolder, findRecord, recordOf } from '../../storage/index.ts';
import type { Backends } from '../locate.ts';
import { catchUpVersions } from './catch-up.ts';
import { diffVersions } from './diff.ts';

const BATCH = 200;
const FOLLOW_MS = 1000;

/** A line of `weft changes --json`. */
export interface ChangeReport {
  readonly cursor: number;
  readonly at: string;
  readonly url: string;
  readonly change: ChangeKind;
  /** The hunks of a unified diff of the compared text. Null if it was not asked for, or a version cannot be read. */
  readonly diff: string | null;
}

export interface PageHistory {
  /** Oldest first. Empty for a URL that was never fetched. */
  readonly versions: readonly PageRecord[];
  /** Null for a URL that is on no schedule. */
  readonly nextVisit: NextVisit | null;
}

export interface ChangeRange {
  readonly since?: Since | undefined;
  /** Waits for more, until the signal fires. */
  readonly follow?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export const reportWithoutDiff = ({ cursor, at, url, change }: Change): ChangeReport => ({
  cursor,
  at,
  url,
  change,
  diff: null,
});

/** A crawl's changes and versions, as users are shown them. */
export class ChangeReader {
  readonly folder: CrawlFolder;
  readonly versions: Versions;
  readonly settings: Settings;

  constructor(folder: CrawlFolder, settings: Settings) {
    this.folder = folder;
    this.settings = settings;
    this.versions = new Versions(folder);
  }

  static async of(folder: CrawlFolder): Promise<ChangeReader> {
    return new ChangeReader(folder, settingsOf((await storedOptions(folder)) ?? {}));
  }

  get isRecrawling(): boolean {
    return this.settings.recrawl !== 'off';
  }

  /** Lists what no coordinator on this machine has, as far as that can be told from `place`. */
  async catchUp(place: Pick<Backends, 'redis'> = { redis: undefined }): Promise<void> {
    if (this.isRecrawling) await catchUpVersions(this.versions, this.folder, place.redis);
  }

  /** Oldest first. */
  async *changes({ since, follow, signal }: ChangeRange, place?: Pick<Backends, 'redis'>): AsyncGenerator<Change> {
    let after = since?.cursor;
    await this.catchUp(place);
    while (!signal?.aborted) {
      const batch = this.versions.changes({ after, since: since?.time, limit: BATCH });
      yield* batch;
      after = batch.at(-1)?.cursor ?? after;
      if (batch.length === BATCH) continue;
      if (!follow) return;
      await sleep(FOLLOW_MS, signal);
      await this.catchUp(place);
    }
  }

  async report(change: Change): Promise<ChangeReport> {
    const hasLostEarlier = !change.before && change.change !== 'added';
    return { ...reportWithoutDiff(change), diff: hasLostEarlier ? null : await this.diff(change.before, change.after) };
  }

  diff(before: PageRecord | undefined, after: PageRecord): Promise<string | null> {
    const { folder, settings } = this;
    return diffVersions(before && { folder, record: before }, { folder, record: after }, settings);
  }

  /** A crawl that never had --recrawl has one version of a page. */
  async history(url: string): Promise<PageHistory> {
    const key = fingerprint(url);
    const followed = this.versions.of(key);
    const only = followed.length === 0 ? await findRecord(this.folder, key) : undefined;
    return {
      versions: (only?.outcome === 'fetched' ? [only] : followed).map(recordOf),
      nextVisit: (this.isRecrawling && this.versions.nextVisitOf(key)) || null,
    };
  }

  close(): void {
    this.versions.close();
  }
}
