import type { CrawlFolder } from '../folder/index.ts';
import type { LeaseStamp } from '../page-log/index.ts';
import type { Capture } from './capture.ts';
import { FileSink } from './file-sink.ts';
import { ObjectSink } from './object-sink.ts';
import type { Sink, TurnCaptures, WriterSettings } from './segment.ts';

/** Stores WARC records and their page log. Batches that arrive during a flush share the next one. */
export class ArchiveWriter {
  private readonly sink: Sink;
  private next: { readonly batches: TurnCaptures[]; readonly flushed: Promise<string> } | undefined;
  private idle: Promise<unknown> = Promise.resolve();

  constructor(folder: CrawlFolder, settings: WriterSettings) {
    this.sink = folder.store ? new ObjectSink(folder, settings) : new FileSink(folder, settings);
  }

  /** Resolves with the page log's name once the batch is durable. After a rejection the batch may be written again. */
  write(captures: readonly Capture[], stamp: LeaseStamp): Promise<string> {
    if (!this.next) {
      const batches: TurnCaptures[] = [];
      const flushed = this.idle.then(async () => {
        if (this.sink.gather) await this.sink.gather(batches);
        this.next = undefined;
        return this.sink.flush(batches);
      });
      this.next = { batches, flushed };
      this.idle = flushed.catch(() => {});
    }
    this.next.batches.push({ captures, stamp });
    this.sink.grown?.();
    return this.next.flushed;
  }

  async close(): Promise<void> {
    await this.idle;
    await this.sink.close?.();
  }
}
