import { basename } from 'node:path';
import type { PageRecord, WarcPointer } from '../model/index.ts';
import { locateBody, readExchange, readRecord, skipUnreadable, warcinfoRecord } from '../storage/index.ts';
import type { IndexedResponse } from './cdxj.ts';
import type { Chunks, ExportJob } from './job.ts';
import { describeResource } from './page-resources.ts';

export const EXPORTING_SOFTWARE = 'weft';

/**
 * A WARC file of that name, compressed unless the name ends in `.warc`. `onPlaced` is told where each page's response
 * went, and `onResource` where each went that a rendered page loaded.
 */
export async function* warcFile(
  job: ExportJob,
  file: string,
  onPlaced?: (record: PageRecord, place: WarcPointer) => Promise<void>,
  onResource?: (resource: IndexedResponse, place: WarcPointer) => Promise<void>,
): AsyncGenerator<Buffer> {
  const compress = !/\.warc$/i.test(file);
  const info = warcinfoRecord(
    file.replace(/\p{Cc}/gu, ''),
    { software: EXPORTING_SOFTWARE, isPartOf: job.folder.name },
    compress,
  );
  yield info;
  let offset = info.length;
  async function* place(chunks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Buffer, WarcPointer> {
    const start = offset;
    for await (const chunk of chunks) {
      yield chunk;
      offset += chunk.length;
    }
    return { file, offset: start, length: offset - start };
  }
  for await (const record of job.records()) {
    if (!record.warc) {
      job.leaveOut('no-response');
      continue;
    }
    const home = await locateBody(job.folder, { ...record, warc: record.warc });
    const exchange = await readExchange(home.folder, home.warc, compress).catch(skipUnreadable(job.folder));
    if (!exchange) continue;
    const { request, response } = exchange;
    yield* place([request]);
    const placed = yield* place(response);
    await onPlaced?.(record, placed);
    for (const pointer of record.resources ?? []) {
      const resource = await readExchange(job.folder, pointer, compress).catch(skipUnreadable(job.folder));
      if (!resource) continue;
      yield* place([resource.request]);
      const placed = yield* place(resource.response);
      await onResource?.(await describeResource(job.folder, pointer, resource.request), placed);
    }
    for (const pointer of [record.dom, record.screenshot]) {
      if (pointer) yield* place(readRecord(job.folder, pointer, compress));
    }
    job.count();
  }
}

export const write = (job: ExportJob): Chunks => warcFile(job, basename(job.path ?? `${job.folder.name}.warc.gz`));
