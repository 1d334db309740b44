/** A folder of pages that link to each other's files, to be opened in a browser with no server. */
import { isDeepStrictEqual } from 'node:util';
import { collect } from '../../base/bytes/index.ts';
import { StringTable } from '../../base/tables/index.ts';
import { isHtml } from '../../content/index.ts';
import { MAX_REWRITTEN_BYTES, type Rewriting, rewriteCss, rewriteHtml } from '../../content/rewrite/index.ts';
import { normalForm, type PageRecord, withoutFragment } from '../../model/index.ts';
import {
  readCheckedMessage,
  readDerived,
  skipUnreadable,
  streamContent,
  UndecodableBody,
} from '../../storage/index.ts';
import type { ExportedFile, ExportJob } from '../job.ts';
import { frontPage } from './front-page.ts';
import { MirrorPlan } from './plan.ts';
import { mirrorSources } from './sources.ts';

const MAX_START_PAGES = 1000;
/** A rendered page holds a copy of each frame's text, and the frame shows it already. */
const HIDE_FRAME_COPIES = '<style>[data-weft-frame]{display:none}</style>';

async function contentOf(
  { folder }: ExportJob,
  record: PageRecord,
  mapUrl: Rewriting['mapUrl'],
): Promise<ExportedFile['content'] | undefined> {
  const { contentType: type, dom } = record;
  const url = withoutFragment(record.url);
  if (dom) {
    const rewriting = { url, contentType: 'text/html', mapUrl, prologue: HIDE_FRAME_COPIES };
    return rewriteHtml(await readDerived(folder, dom), { ...rewriting, isForFile: true, dropsScripts: true }).body;
  }
  const response = await readCheckedMessage(folder, record);
  if (!response) return undefined;
  const isMarkup = isHtml(type) || type === 'image/svg+xml';
  const body =
    (isMarkup || type === 'text/css') && (await collect(await streamContent(record, response), MAX_REWRITTEN_BYTES));
  if (!body || body.length === MAX_REWRITTEN_BYTES) return streamContent(record, response);
  const rewriting = { url, contentType: response.headers.get('content-type')?.join(), mapUrl };
  return isMarkup ? rewriteHtml(body, { ...rewriting, isForFile: true }).body : rewriteCss(body, rewriting);
}

const isLater = (record: PageRecord, other: PageRecord): boolean => (record.fetchedAt ?? '') > (other.fetchedAt ?? '');

/**
 * Names every file, keeps the record that goes into each, and gives the pages nearest to the seeds. What a running crawl
 * adds after this is not written.
 */
async function planMirror(job: ExportJob, plan: MirrorPlan, records: StringTable<PageRecord>): Promise<PageRecord[]> {
  let startPages: PageRecord[] = [];
  for await (const record of mirrorSources(job, (url, location) => plan.addRedirect(url, location))) {
    const key = normalForm(record.url);
    // A rendered page may have loaded what the crawl fetched too. A page's own record counts, or else the latest.
    const earlier = records.get(key);
    if (earlier && (!record.asset || (earlier.asset && isLater(record, earlier)))) records.set(key, record);
    if (!earlier && !plan.fileOf(key) && plan.add(record)) records.set(key, record);
    else if (!earlier && !record.asset) job.leaveOut('index-copy');
    const { depth = Infinity } = startPages[0] ?? {};
    if (record.asset || !records.has(key) || record.depth > depth) continue;
    if (record.depth < depth) startPages = [];
    if (startPages.length < MAX_START_PAGES) startPages.push(record);
  }
  return startPages;
}

export async function* write(job: ExportJob): AsyncGenerator<ExportedFile> {
  const plan = new MirrorPlan();
  const records = new StringTable<PageRecord>();
  const leaveOutUnreadable = (error: unknown): undefined =>
    error instanceof UndecodableBody ? void job.leaveOut('undecodable') : skipUnreadable(job.folder)(error);
  try {
    const startPages = await planMirror(job, plan, records);
    for (const record of records.setSince(0)) {
      job.options.signal?.throwIfAborted();
      if (!isDeepStrictEqual(record, records.get(normalForm(record.url)))) continue;
      const name = plan.fileOf(record.url) ?? '';
      // A form needs a server.
      const mapUrl: Rewriting['mapUrl'] = ({ url, role }) => (role === 'form' ? url : plan.linkTo(url, name));
      const content = await contentOf(job, record, mapUrl).catch(leaveOutUnreadable);
      if (!content) continue;
      job.count();
      yield { name, content, record };
    }
    const links = startPages.map(({ url, title }) => ({ title: title || url, href: plan.linkTo(url, plan.frontPage) }));
    const [record] = startPages;
    if (record) yield { name: plan.frontPage, content: frontPage(job.folder.name, links), record };
  } finally {
    plan.close();
    records.close();
  }
}
