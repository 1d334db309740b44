// The links of all that a crawl takes links from: pages and documents, sitemaps and style sheets.
import { isUrlSet, MAX_SITEMAP_BYTES, type PageLink, readCss, readSitemap } from '../../content/index.ts';
import { isSuccess } from '../../model/index.ts';
import {
  type CrawlFolder,
  type LogLine,
  readStoredContent,
  readStoredResponse,
  skipUnreadable,
  UndecodableBody,
} from '../../storage/index.ts';

type StoredLink = Pick<PageLink, 'url' | 'anchor'>;

const MAY_BE_SITEMAP = /[/+](?:xml|(?:x-)?gzip)$/;

async function linksInFile(folder: CrawlFolder, line: LogLine): Promise<readonly StoredLink[]> {
  const { url, kind, contentType } = line;
  const response = await readStoredResponse(folder, line, MAX_SITEMAP_BYTES);
  if (!response) return [];
  if (contentType === 'text/css') return readCss(response.content, { url, contentType });
  if (kind !== 'sitemap' && !isUrlSet(response.content)) return [];
  const urls = new Set<string>();
  for await (const batch of readSitemap(response.content, url)) for (const entry of batch) urls.add(entry.url);
  return [...urls].map((each) => ({ url: each, anchor: '' }));
}

/** `assets` says whether the crawl fetched what its pages need to display. */
export async function storedLinks(folder: CrawlFolder, line: LogLine, assets: boolean): Promise<readonly StoredLink[]> {
  if (!isSuccess(line) || line.external) return [];
  try {
    const content = line.kind === 'page' ? await readStoredContent(folder, line, { needs: 'links' }) : undefined;
    if (content) return content.links({ assets });
    const type = line.contentType ?? '';
    const hasLinks = line.kind === 'sitemap' || MAY_BE_SITEMAP.test(type) || (assets && type === 'text/css');
    return hasLinks ? await linksInFile(folder, line) : [];
  } catch (error) {
    if (!(error instanceof UndecodableBody)) skipUnreadable(folder)(error);
    return [];
  }
}
