import { basename } from 'node:path';
import type { PageRecord, WarcPointer } from '../model/index.ts';
import { locateBody, skipUnreadable, warcinfoRecord } from '../storage/index.ts';
import { readExchange } from './exchange.ts';
import type { Chunks, ExportJob } from './job.ts';

export const EXPORTING_SOFTWARE = 'weft';

/** A WARC file of that name, compressed unless the name ends in `.warc`. `onPlaced` is told where each response went. */
export async function* warcFile(
  job: ExportJob,
  file: string,
  onPlaced?: (record: PageRecord, place: WarcPointer) => Promise<void>,
): AsyncGenerator<Buffer> {
  const compress = !/\.warc$/i.test(file);
  const info = warcinfoRecord(
    file.replace(/\p{Cc}/gu, ''),
    { software: EXPORTING_SOFTWARE, isPartOf: job.folder.name },
    compress,
  );
  yield info;
  let offset = info.length;
  for await (const record of job.records()) {
    if (!record.warc) {
      job.leaveOut('no-response');
      continue;
    }
    const home = await locateBody(job.folder, { ...record, warc: record.warc });
    const exchange = await readExchange(home.folder, home.warc, compress).catch(skipUnreadable(job.folder));
    if (!exchange) continue;
    const { request, response } = exchange;
    yield request;
    offset += request.length;
    const start = offset;
    for await (const chunk of response) {
      yield chunk;
      offset += chunk.length;
    }
    await onPlaced?.(record, { file, offset: start, length: offset - start });
    job.count();
  }
}

export const write = (job: ExportJob): Chunks => warcFile(job, basename(job.path ?? `${job.folder.name}.warc.gz`));
