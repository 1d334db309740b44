import { UsageError } from '../base/index.ts';
import { isHtml } from '../content/index.ts';
import { readCheckedMessage, readDerived, skipUnreadable, streamContent, UndecodableBody } from '../storage/index.ts';
import { downloadName } from './download-name.ts';
import type { ExportedFile, ExportJob } from './job.ts';
import { FileNamer, pathPartsOf, safeName } from './names.ts';
import { pageRecords } from './pages.ts';

export const ANY_EXTENSION = /\.[a-z\d]{1,8}$/i;
export const HTML_EXTENSION = /\.x?html?$/i;
/** These name the program that made a response, not what the response is. */
const PROGRAM_EXTENSION = /\.(?:php\d?|aspx?|ashx|jsp|cgi|do|action)$/i;

/** The subtypes that are not their own usual extension. */
const EXTENSIONS = new Map(Object.entries({ plain: 'txt', jpeg: 'jpg', javascript: 'js', markdown: 'md', gzip: 'gz' }));

/** HTML always opens as HTML. Anything else keeps the extension of its name, or gets one from its media type. */
export function extensionOf(contentType: string | null, leaf: string, mirrorsUrls: boolean): string {
  if (isHtml(contentType)) return (mirrorsUrls && leaf.match(HTML_EXTENSION)?.[0]) || '.html';
  const own = PROGRAM_EXTENSION.test(leaf) ? undefined : leaf.match(ANY_EXTENSION)?.[0];
  const subtype = contentType?.match(/\/([a-z\d]+)(?:\+|$)/)?.[1] ?? '';
  return own ?? `.${EXTENSIONS.get(subtype) ?? (/^.{1,5}$/.test(subtype) ? subtype : 'bin')}`;
}

async function* files(job: ExportJob, mirrorsUrls: boolean): AsyncGenerator<ExportedFile> {
  const namer = new FileNamer(job.keptNames);
  for await (const record of pageRecords(job)) {
    const response = await readCheckedMessage(job.folder, record).catch(skipUnreadable(job.folder));
    if (!response) continue;
    const content = await streamContent(record, response).catch((error: unknown) => {
      if (!(error instanceof UndecodableBody)) throw error;
      job.leaveOut('undecodable');
    });
    if (!content) continue;
    const { folders, leaf, query } = pathPartsOf(record.url);
    const given = mirrorsUrls ? undefined : downloadName(response.headers);
    const extension = extensionOf(record.contentType, given && ANY_EXTENSION.test(given) ? given : leaf, mirrorsUrls);
    const ending = isHtml(record.contentType) ? HTML_EXTENSION : ANY_EXTENSION;
    const fromUrl = (leaf === 'index' && !query && folders.at(-1)) || leaf.replace(ending, '');
    const title = isHtml(record.contentType) ? record.title : null;
    const stem = safeName(given?.replace(ending, '') ?? '') || safeName(title ?? '') || fromUrl;
    const claim = (suffix: string): string => {
      if (mirrorsUrls) return namer.claimUrl(record.url, suffix, ending);
      return namer.keptName(record.url, suffix) ?? namer.claim([], stem, suffix);
    };
    job.count();
    yield { name: claim(extension), content, record };
    if (!record.screenshot) continue;
    yield { name: claim('.png'), content: await readDerived(job.folder, record.screenshot), record };
  }
}

export function write(job: ExportJob): AsyncIterable<ExportedFile> {
  const { names = 'title' } = job.options;
  if (names !== 'title' && names !== 'url') {
    throw new UsageError(`--names cannot be ${JSON.stringify(names)}. Give title or url.`);
  }
  return files(job, names === 'url');
}
