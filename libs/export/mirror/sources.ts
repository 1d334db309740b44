// What goes into a mirror: the export's pages, and what a browser loaded for them.
import { mediaTypeOf } from '../../content/index.ts';
import { BLANK_RECORD, isSuccess, type PageRecord, resolveLink, type WarcPointer } from '../../model/index.ts';
import { RESOURCE_CUT, readExchange, readRequest, skipUnreadable } from '../../storage/index.ts';
import type { ExportJob } from '../job.ts';
import { pageRecords } from '../pages.ts';
import { SharedResources } from '../shared-resources.ts';

type OnRedirect = (url: string, location: string) => void;

/** With its scripts gone, a rendered page has no use for these. */
const FOR_SCRIPTS = /script|json|wasm/;

async function* resourceAt(
  { folder }: ExportJob,
  warc: WarcPointer,
  onRedirect: OnRedirect,
): AsyncGenerator<PageRecord> {
  const exchange = await readExchange(folder, warc, false).catch(skipUnreadable(folder));
  if (!exchange || readRequest(exchange.request).method !== 'GET') return;
  const { status, headers } = exchange.message;
  const field = (name: string): string => exchange.fields.get(name)?.[0] ?? '';
  const url = field('warc-target-uri');
  const location = headers.get('location')?.[0];
  if (location) onRedirect(url, resolveLink(location, url) ?? url);
  const contentType = mediaTypeOf(headers.get('content-type')?.join(), Buffer.alloc(0));
  if (status !== 200 || FOR_SCRIPTS.test(contentType ?? '')) return;
  const stored = { digest: field('warc-payload-digest'), fetchedAt: field('warc-date'), warc, ...RESOURCE_CUT };
  yield { ...BLANK_RECORD, url, outcome: 'fetched', status, contentType, asset: true, ...stored };
}

export async function* mirrorSources(job: ExportJob, onRedirect: OnRedirect): AsyncGenerator<PageRecord> {
  const shared = new SharedResources();
  async function* records(): AsyncGenerator<PageRecord> {
    for await (const record of job.records()) {
      if (record.location && !record.post) onRedirect(record.url, record.location);
      if (record.post && isSuccess(record)) job.leaveOut('post');
      else yield record;
    }
  }
  for await (const record of pageRecords({ ...job, records })) {
    yield record;
    shared.addPage(record);
    for (const pointer of record.resources ?? []) yield* resourceAt(job, pointer, onRedirect);
  }
  for await (const pointer of shared.leftBehind(job)) yield* resourceAt(job, pointer, onRedirect);
}
