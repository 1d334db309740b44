import { hash } from 'node:crypto';
import { VERSION } from '../../config/index.ts';
import { isSuccess, type PageRecord } from '../../model/index.ts';
import { recordSelector } from '../filter.ts';
import type { ExportedFile, ExportJob, ExportOptions, LeftOutReason } from '../job.ts';
import type { SyncCounts } from '../summary.ts';
import type { LedgerEntry, SyncLedger } from './ledger.ts';
import type { SyncedFolder } from './synced-folder.ts';

export type FolderWriter = (job: ExportJob) => AsyncIterable<ExportedFile>;

/** It is no more, or has moved for good. Any other answer may pass, as an outage or a login wall does. */
const GONE_STATUSES = [301, 308, 404, 410];

const isGone = ({ outcome, status }: PageRecord): boolean =>
  outcome === 'fetched' && GONE_STATUSES.includes(status ?? 0);

/** Whether it is the page that has left the export. One that other filters merely leave out keeps its file. */
function isWithdrawn(record: PageRecord, reason: LeftOutReason): boolean {
  return isGone(record) || reason === 'copy' || (reason === 'not-indexable' && record.noindex === true);
}

function sourceOf(record: PageRecord, { select, remove, relativeLinks }: ExportOptions): string {
  const { digest, contentDigest, contentType, screenshot } = record;
  return hash(
    'sha256',
    JSON.stringify([VERSION, digest, contentDigest, contentType, screenshot, select, remove, relativeLinks]),
  );
}

/** One run that brings a folder in step with a crawl. */
export class Sync {
  private readonly counts: SyncCounts = { added: 0, changed: 0, removed: 0, unchanged: 0, kept: 0 };
  private readonly job: ExportJob;
  private readonly folder: SyncedFolder;
  private readonly ledger: SyncLedger;

  constructor(job: ExportJob, folder: SyncedFolder, ledger: SyncLedger) {
    this.job = job;
    this.folder = folder;
    this.ledger = ledger;
  }

  async run(write: FolderWriter): Promise<SyncCounts> {
    await this.removeWithdrawn();
    const { ledger } = this;
    const keptNames = { all: () => ledger.all(), of: (url: string) => ledger.filesOf(url).map(({ name }) => name) };
    let page: { record: PageRecord; names: string[]; isBlocked: boolean } | undefined;
    for await (const file of write({ ...this.job, keptNames, records: () => this.outdatedRecords() })) {
      if (page?.record.url !== file.record.url) {
        if (page && !page.isBlocked) await this.finishPage(page.record, page.names);
        page = { record: file.record, names: [], isBlocked: false };
      }
      page.names.push(file.name);
      const outcome = await this.folder.write(file);
      if (outcome === 'in-the-way') {
        page.isBlocked = true;
        this.job.leaveOut(outcome);
      } else this.counts[outcome]++;
    }
    if (page && !page.isBlocked) await this.finishPage(page.record, page.names);
    return this.counts;
  }

  /** It comes first, so that the names are free for other pages. */
  private async removeWithdrawn(): Promise<void> {
    const { folder, options } = this.job;
    const withdrawn: LedgerEntry[] = [];
    const select = recordSelector(folder, options, (reason, record) => {
      if (isWithdrawn(record, reason)) withdrawn.push(...this.ledger.filesOf(record.url));
    });
    const takesErrorPages = Boolean(options.status?.length);
    for await (const record of select()) {
      if (isGone(record) && !takesErrorPages) withdrawn.push(...this.ledger.filesOf(record.url));
    }
    for (const entry of withdrawn) await this.remove(entry);
  }

  /** A page whose files are current is not even read. With relative links, any page's file depends on the others. */
  private async *outdatedRecords(): AsyncGenerator<PageRecord> {
    const { options } = this.job;
    for await (const record of this.job.records()) {
      const mayPassOver = isSuccess(record) && !options.relativeLinks;
      if (mayPassOver && (await this.folder.isCurrent(record.url, sourceOf(record, options)))) {
        this.counts.unchanged += this.ledger.filesOf(record.url).length;
      } else yield record;
    }
  }

  /** Removes what the page had under other names, as when its media type has changed. */
  private async finishPage(record: PageRecord, names: readonly string[]): Promise<void> {
    for (const entry of this.ledger.filesOf(record.url)) if (!names.includes(entry.name)) await this.remove(entry);
    this.ledger.setSource(record.url, sourceOf(record, this.job.options));
  }

  private async remove(entry: LedgerEntry): Promise<void> {
    this.job.options.signal?.throwIfAborted();
    const outcome = await this.folder.remove(entry);
    if (outcome !== 'missing') this.counts[outcome]++;
  }
}
