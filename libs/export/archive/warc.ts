import { basename } from 'node:path';
import type { PageRecord, WarcPointer } from '../../model/index.ts';
import {
  locateBody,
  RESOURCE_CUT,
  readExchange,
  readRecord,
  skipUnreadable,
  warcinfoRecord,
} from '../../storage/index.ts';
import type { Chunks, ExportJob } from '../job.ts';
import { SharedResources } from '../shared-resources.ts';
import { type IndexedResponse, timestampOf } from './cdxj.ts';
import { type IndexedExchange, type ReplayableExchange, replayableResponse, replayableRevisit } from './replayable.ts';

export const EXPORTING_SOFTWARE = 'weft';

/** Hears of what a WARC file holds, as it is written. */
export interface WarcListener {
  onResponse(response: IndexedResponse, place: WarcPointer): Promise<void>;
  /** `date` is that of the page's latest record in the file. */
  onPage(record: PageRecord, date: string): Promise<void>;
}

/** A WARC file of that name, compressed unless the name ends in `.warc`. */
export class WarcExport {
  private readonly job: ExportJob;
  private readonly file: string;
  private readonly listener: WarcListener | undefined;
  private readonly compress: boolean;
  private readonly shared = new SharedResources();
  private offset = 0;

  constructor(job: ExportJob, file: string, listener?: WarcListener) {
    this.job = job;
    this.file = file;
    this.listener = listener;
    this.compress = !/\.warc$/i.test(file);
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const { job } = this;
    const info = { software: EXPORTING_SOFTWARE, isPartOf: job.folder.name };
    yield* this.place([warcinfoRecord(this.file.replace(/\p{Cc}/gu, ''), info, this.compress)]);
    for await (const record of job.records()) {
      if (record.warc) yield* this.page({ ...record, warc: record.warc });
      else job.leaveOut('no-response');
    }
    for await (const pointer of this.shared.leftBehind(job)) yield* this.resource(pointer);
  }

  private async *page(record: PageRecord & { readonly warc: WarcPointer }): AsyncGenerator<Buffer> {
    const { folder } = this.job;
    const home = await locateBody(folder, record);
    const copied = await readExchange(home.folder, home.warc, this.compress).catch(skipUnreadable(folder));
    if (!copied) return;
    const response = await replayableResponse(copied, record);
    yield* this.exchange(response);
    const revisitDate = record.original && (yield* this.revisit(record.warc, response));
    await this.listener?.onPage(record, revisitDate ?? response.indexed.date);
    this.shared.addPage(record);
    for (const pointer of record.resources ?? []) yield* this.resource(pointer);
    for (const pointer of [record.dom, record.screenshot]) {
      if (pointer) yield* this.place(readRecord(folder, pointer, this.compress));
    }
    this.job.count();
  }

  /** Gives its date. ReplayWeb.page cannot tell a revisit from an original of the same second, nor resolve a POST's. */
  private async *revisit(
    pointer: WarcPointer,
    original: ReplayableExchange,
  ): AsyncGenerator<Buffer, string | undefined> {
    const { folder } = this.job;
    const copied = await readExchange(folder, pointer, this.compress).catch(skipUnreadable(folder));
    if (!copied || original.indexed.post) return undefined;
    const revisit = replayableRevisit(copied, original);
    if (timestampOf(revisit.indexed.date) === timestampOf(original.indexed.date)) return undefined;
    yield* this.exchange(revisit);
    return revisit.indexed.date;
  }

  private async *resource(pointer: WarcPointer): AsyncGenerator<Buffer> {
    const { folder } = this.job;
    const copied = await readExchange(folder, pointer, this.compress).catch(skipUnreadable(folder));
    if (copied) yield* this.exchange(await replayableResponse(copied, RESOURCE_CUT));
  }

  private async *exchange({ request, response, indexed }: IndexedExchange): AsyncGenerator<Buffer> {
    yield* this.place([request]);
    const place = yield* this.place(response);
    await this.listener?.onResponse(indexed, place);
  }

  private async *place(chunks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Buffer, WarcPointer> {
    const { file, offset } = this;
    for await (const chunk of chunks) {
      yield chunk;
      this.offset += chunk.length;
    }
    return { file, offset, length: this.offset - offset };
  }
}

export const write = (job: ExportJob): Chunks =>
  new WarcExport(job, basename(job.path ?? `${job.folder.name}.warc.gz`)).chunks();
