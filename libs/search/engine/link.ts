// A crawl remembers its OpenSearch in a file, which never holds a user or password.
import { dirname } from 'node:path';
import { UserError } from '../../base/index.ts';
import { CrawlFolder } from '../../storage/index.ts';

export const LINK_FILE = 'opensearch.json';

export interface OpenSearchLink {
  readonly address: string;
  /** The crawl's name when it was linked. Its index is named after that. */
  readonly crawl: string;
}

export function addressOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, '');
}

/** The id keeps crawls of one name apart. No slug holds a dot, so `weft-SLUG.*` finds a crawl whatever its id. */
export function indexNameOf({ id }: CrawlFolder, { crawl }: OpenSearchLink): string {
  const slug =
    crawl
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-') ?? 'crawl';
  return `weft-${slug}.${id.toLowerCase()}`;
}

function parseLink(text: string): OpenSearchLink | undefined {
  try {
    const { address, crawl } = JSON.parse(text);
    return /^https?:$/.test(new URL(address).protocol) && typeof crawl === 'string' ? { address, crawl } : undefined;
  } catch {
    return undefined;
  }
}

/** A folder that was renamed keeps its index. A copy beside the original has one of its own. */
export async function readLink(folder: CrawlFolder): Promise<OpenSearchLink | undefined> {
  const text = await folder.text(LINK_FILE);
  if (text === undefined) return undefined;
  const link = parseLink(text.trim());
  if (!link) {
    const fix = `Remove it, and run: weft reindex ${folder.name} --opensearch URL`;
    throw new UserError(`${folder.store ?? folder.path}/${LINK_FILE} is damaged. ${fix}`);
  }
  if (link.crawl === folder.name) return link;
  const original = await CrawlFolder.find(dirname(folder.path), link.crawl);
  // In a store, a copy of the folder is only another way to the same pages.
  return original?.id === folder.id && !folder.store ? { ...link, crawl: folder.name } : link;
}

/** From now on the crawl is indexed in the OpenSearch at `url`. */
export async function linkToOpenSearch(folder: CrawlFolder, url: string): Promise<void> {
  const crawl = (await readLink(folder))?.crawl ?? folder.name;
  await folder.keepHere();
  await folder.put(LINK_FILE, `${JSON.stringify({ address: addressOf(url), crawl })}\n`);
}
