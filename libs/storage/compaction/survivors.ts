// Which lines a compaction keeps. Lines that say the same thing of one URL compete, and the one of highest rank stays.
import { MAX_BUFFERED_BYTES } from '../../base/bytes/index.ts';
import { hashKey, KeyTable } from '../../base/tables/index.ts';
import { storedBytes } from '../archive/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { FETCHED_KINDS, type LogLine, rankOf } from '../page-log/index.ts';
import { openRecord } from '../warc/index.ts';
import { isVersion, type VersionSurvey } from './retention.ts';

/** `latest` is for every reader, and `history` only for those who ask for superseded versions. */
export type Destination = 'latest' | 'history';

/** What the line is the word on. */
function subjectOf({ kind, key, url, status, via, depth, reason, link }: LogLine): string {
  if (FETCHED_KINDS.includes(kind)) return `fetched ${key}`;
  // A URL that was refused on several pages may get in from only one of them, once the options change.
  if (kind === 'refusal') return JSON.stringify([kind, key, via, depth, reason, link]);
  // A robots.txt that fails leaves the last one that answered in force.
  if (kind === 'robots') return `${kind} ${url} ${(status ?? 500) < 500}`;
  return `${kind} ${key}`;
}

/** Is shown all the committed lines, and then asked about each. */
export class Survivors {
  private readonly folder: CrawlFolder;
  private readonly unsettled: ReadonlySet<string>;
  private readonly versions: VersionSurvey | undefined;
  private readonly bestRanks = new KeyTable();

  /** Without `versions`, all of them are kept. */
  constructor(folder: CrawlFolder, unsettled: ReadonlySet<string>, versions: VersionSurvey | undefined) {
    this.folder = folder;
    this.unsettled = unsettled;
    this.versions = versions;
  }

  async note(line: LogLine): Promise<void> {
    if (this.unsettled.has(line.lease)) return;
    const rank = rankOf(line);
    const resources = this.versions && line.resources ? await this.resourcesOf(line) : [];
    for (const subject of [subjectOf(line), ...resources]) {
      if (rank > this.bestRankOf(subject)) this.bestRanks.set(hashKey(subject), rank);
    }
    if (isVersion(line)) this.versions?.note(line);
  }

  /** Undefined for a line that is dropped. */
  async destinationOf(line: LogLine): Promise<Destination | undefined> {
    // It may yet turn out void, or be committed.
    if (this.unsettled.has(line.lease)) return 'latest';
    const rank = rankOf(line);
    if (line.kind === 'visit' && rank < this.bestRankOf(`fetched ${line.key}`)) return undefined;
    if (rank === this.bestRankOf(subjectOf(line))) return 'latest';
    if (!isVersion(line)) return undefined;
    if (this.versions?.isKept(line) ?? true) return 'history';
    const resources = await this.resourcesOf(line);
    return resources.some((subject) => rank === this.bestRankOf(subject)) ? 'history' : undefined;
  }

  close(): void {
    this.bestRanks.close();
    this.versions?.close();
  }

  private bestRankOf(subject: string): bigint {
    return this.bestRanks.get(hashKey(subject)) ?? 0n;
  }

  /** A script that pages share is stored with only one of them, which must stay until a later line has it too. */
  private async resourcesOf({ resources = [] }: LogLine): Promise<string[]> {
    const subjects: string[] = [];
    for (const pointer of resources) {
      const { fields } = await openRecord(await storedBytes(this.folder, pointer), MAX_BUFFERED_BYTES);
      subjects.push(`resource ${fields.get('warc-target-uri')?.[0]}`);
    }
    return subjects;
  }
}
