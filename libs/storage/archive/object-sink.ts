import { joinBytes } from '../../base/bytes/index.ts';
import { Notifier } from '../../base/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { objectName } from '../store/index.ts';
import { sizeOfRecords } from '../warc/index.ts';
import { layOut, type Sink, type TurnCaptures, type WriterSettings, warcFileOf } from './segment.ts';

/** A flush goes at once when it holds this much. A whole turn does, so one fast host is not held back. */
const FULL = { records: 100, bytes: 8_000_000 } as const;
/** Smaller flushes go this far apart, after a first burst that keeps a small crawl quick. */
const GAP_MS = 500;
const BURST = 10;

function isFull(batches: readonly TurnCaptures[]): boolean {
  const captures = batches.flatMap((batch) => batch.captures);
  const bytes = captures.reduce((sum, { records }) => sum + sizeOfRecords(records), 0);
  return captures.length >= FULL.records || bytes >= FULL.bytes;
}

/** Makes each flush a WARC object and a page log object, which never change. */
export class ObjectSink implements Sink {
  private readonly folder: CrawlFolder;
  private readonly settings: WriterSettings;
  private readonly growth = new Notifier();
  private flushes = 0;
  private dueAt = -Infinity;

  constructor(folder: CrawlFolder, settings: WriterSettings) {
    this.folder = folder;
    this.settings = settings;
  }

  async gather(batches: readonly TurnCaptures[]): Promise<void> {
    while (!isFull(batches)) {
      const now = performance.now();
      if (now >= this.dueAt) {
        this.dueAt = Math.max(this.dueAt, now - BURST * GAP_MS) + GAP_MS;
        return;
      }
      await this.growth.wait(this.dueAt - now);
    }
  }

  grown(): void {
    this.growth.notify();
  }

  async flush(batches: readonly TurnCaptures[]): Promise<string> {
    const { folder, settings } = this;
    // A failed flush may yet arrive, so its name is never used again.
    const name = objectName(settings.writer, ++this.flushes);
    const file = warcFileOf(name, settings);
    const { parts, lines } = layOut(batches, { file, size: 0 }, settings, folder.name);
    // The WARC goes first, so that whoever reads a log line finds its record.
    if (parts.length > 1) await folder.s3?.upload(file, joinBytes(parts));
    await folder.put(`log/${name}.jsonl`, lines);
    // One name for all of a writer's objects, so that wake-ups do not pile up while no indexer runs.
    return `log/${settings.writer}`;
  }
}
