// Brings the documents in line with log lines, which may come twice and in any order, from any number of processes.
//
// A line's version comes from its lease's time, and OpenSearch keeps the highest. It forgets a deleted document's version
// after a minute, so a URL with nothing to search gets a tombstone in the state index instead. After each write both
// indexes are read, and the older of a page and a tombstone is deleted: of two writers that race, the later sees both.
import type { LogLine } from '../../storage/index.ts';
import type { PageAnalysis } from '../analysis/index.ts';
import { documentOf, isSearchable, plainDocumentOf } from './document.ts';
import { describeFailure } from './errors.ts';
import type { CrawlIndexes } from './indexes.ts';
import { type Found, readAll, type Write, writeAll } from './requests.ts';

/** Odd versions are left to retractions. */
export const versionOf = ({ leasedAt }: LogLine): number => 2 * leasedAt;

/** The line that counts for a URL from `version` on, if any does. */
export interface Change {
  readonly key: string;
  readonly version: number;
  readonly line: LogLine | undefined;
}

/** A change whose page has been read. */
interface Revision extends Omit<Change, 'line'> {
  readonly page?: { readonly line: LogLine; readonly analysis: PageAnalysis } | undefined;
}

type Versions = ReadonlyMap<string, Found<never>>;

export class PageWriter {
  private readonly indexes: CrawlIndexes;
  private readonly warn: (message: string) => void;

  constructor(indexes: CrawlIndexes, warn: (message: string) => void) {
    this.indexes = indexes;
    this.warn = warn;
  }

  /** The latest line of each URL, less those that the index has or is past. It saves reading their pages. */
  async newAmong(lines: readonly LogLine[]): Promise<LogLine[]> {
    const latest = new Map<string, LogLine>();
    for (const line of lines) if (line.leasedAt > (latest.get(line.key)?.leasedAt ?? -1)) latest.set(line.key, line);
    // Whoever sent these lines before may have died ahead of this step.
    const held = await this.deleteOutdated([...latest.keys()]);
    return [...latest.values()].filter((line) =>
      held.every((versions) => versionOf(line) > (versions.get(line.key)?._version ?? -1)),
    );
  }

  async write(revisions: readonly Revision[]): Promise<void> {
    const rejected = await this.send(revisions, (revision) => this.wholeWrite(revision));
    const rejectedAgain = await this.send(rejected.keys(), (revision) => this.plainWrite(revision, rejected));
    const [stubborn] = await this.send(rejectedAgain.keys(), (revision) => this.tombstone(revision, rejectedAgain));
    if (stubborn) throw this.indexes.connection.errorFor({ status: 400, error: { reason: stubborn[1] } });
    for (const [revision, reason] of rejected) {
      const loss = rejectedAgain.has(revision) ? 'It is not indexed' : 'It is indexed without its fields and metadata';
      this.warn(`OpenSearch rejected ${revision.page?.line.url} (${reason}). ${loss}.`);
    }
    await this.deleteOutdated(revisions.map(({ key }) => key));
  }

  /** Gives those that were rejected, with the reason. */
  private async send(
    revisions: Iterable<Revision>,
    writeOf: (revision: Revision) => Write,
  ): Promise<Map<Revision, string>> {
    const writes = new Map([...revisions].map((revision) => [writeOf(revision), revision]));
    const rejections = await writeAll(this.indexes.connection, [...writes.keys()]);
    return new Map(
      [...rejections].map(([write, failure]) => [writes.get(write) as Revision, describeFailure(failure)]),
    );
  }

  private wholeWrite(revision: Revision): Write {
    const { key: id, version, page } = revision;
    if (!page || !isSearchable(page.line, page.analysis)) return this.tombstone(revision);
    return { index: this.indexes.pages, id, version, document: documentOf(page.line, page.analysis) };
  }

  private plainWrite(revision: Revision, reasons: ReadonlyMap<Revision, string>): Write {
    const { key: id, version, page } = revision;
    if (!page || !isSearchable(page.line, page.analysis)) return this.tombstone(revision);
    const document = { ...plainDocumentOf(page.line, page.analysis), error: reasons.get(revision) };
    return { index: this.indexes.pages, id, version, document };
  }

  private tombstone(revision: Revision, reasons?: ReadonlyMap<Revision, string>): Write {
    const { key: id, page } = revision;
    // A record that could not be read may only have moved, so the same line is tried again if it comes again.
    const version = page?.analysis.damage ? revision.version - 1 : revision.version;
    const error = reasons?.get(revision);
    const document = { lease: page?.line.lease, ...(error && { url: page?.line.url, error }) };
    return { index: this.indexes.state, id, version, document };
  }

  /** Gives the versions of the pages and of the tombstones, as they were before. */
  private async deleteOutdated(keys: readonly string[]): Promise<Versions[]> {
    const { connection, pages, state } = this.indexes;
    const [documents, tombstones] = await Promise.all([
      readAll<never>(connection, pages, keys, false),
      readAll<never>(connection, state, keys, false),
    ]);
    const deletions = [...tombstones].flatMap(([id, { _version: buried }]): Write[] => {
      const version = documents.get(id)?._version;
      if (version === undefined) return [];
      return [version > buried ? { index: state, id, version: buried } : { index: pages, id, version }];
    });
    const [failure] = (await writeAll(connection, deletions)).values();
    if (failure) throw connection.errorFor(failure);
    return [documents, tombstones];
  }
}
