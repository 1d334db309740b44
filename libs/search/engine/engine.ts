import { messageOf, UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { Catalog } from '../catalog/index.ts';
import { OpenSearchError } from '../opensearch/errors.ts';
import { addressOf, indexNameOf, LINK_FILE, readLink } from './link.ts';
import type { SearchEngine } from './types.ts';

const SQLITE_FILE = 'index.sqlite';

const loadCatalog = () => import('../catalog/index.ts');
const loadIndexing = () => import('../indexing/index.ts');
const loadOpenSearch = () => import('../opensearch/index.ts');

export const sqliteEngine = (folder: CrawlFolder): SearchEngine => ({
  indexName: undefined,
  async search(query, options) {
    const catalog = (await loadCatalog()).openCatalog(folder);
    try {
      return catalog.search(query, options);
    } finally {
      catalog.close();
    }
  },
  lag: async () => (await loadIndexing()).indexLag(folder),
  openIndexer: async (options) => (await loadIndexing()).openIndexer(folder, options),
  rebuild: async (options) => (await loadIndexing()).rebuildIndex(folder, options),
});

/** An index on this machine answers without a word to the crawl's store. */
const isPlainlyLocal = async (folder: CrawlFolder): Promise<boolean> =>
  (await folder.has(SQLITE_FILE)) && !(await folder.has(LINK_FILE));

/**
 * OpenSearch for a crawl that is linked to one, and else SQLite. `url` is how this process reaches OpenSearch, and takes
 * the place of the address that the crawl remembers: so a password goes only to the server that it was written with.
 */
export async function engineOf(folder: CrawlFolder, url: string | undefined): Promise<SearchEngine> {
  const link = !url && (await isPlainlyLocal(folder)) ? undefined : await readLink(folder);
  if (!link) return sqliteEngine(folder);
  return new (await loadOpenSearch()).OpenSearchEngine(folder, url ?? link.address, indexNameOf(folder, link));
}

/** For what only SQLite can answer. Where the crawl is indexed in OpenSearch instead, the error says so. */
export async function openSqliteCatalog(folder: CrawlFolder): Promise<Catalog> {
  if (!(await folder.has(SQLITE_FILE)) && (await readLink(folder))) {
    const need = 'Rank, duplicates and links need the SQLite index';
    const fix = `Build that too with: weft reindex ${folder.name} --sqlite`;
    throw new UserError(`${need}, and the crawl ${folder.name} is indexed in OpenSearch. ${fix}`);
  }
  return (await loadCatalog()).openCatalog(folder);
}

/** Rejects with an OpenSearchError unless the server answers. */
export const requireOpenSearch = async (url: string): Promise<void> => (await loadOpenSearch()).reachOpenSearch(url);

/** Rejects if the server refuses. One that is only away delays nothing but the index, and gets a warning. */
export async function checkOpenSearch(url: string, warn: (message: string) => void): Promise<void> {
  try {
    await requireOpenSearch(url);
  } catch (error) {
    if (!(error instanceof OpenSearchError && error.isAway)) throw error;
    warn(`${error.message} Only the index waits for it.`);
  }
}

/** Deletes the crawl's indexes in OpenSearch, if it has any. What cannot be deleted gets a warning that names it. */
export async function removeFromOpenSearch(
  folder: CrawlFolder,
  url: string | undefined,
  warn: (message: string) => void,
): Promise<void> {
  const link = await readLink(folder).catch((error: unknown) => warn(messageOf(error)));
  if (!link) return;
  const name = indexNameOf(folder, link);
  const left = `Delete ${name.replace('-', '*-')}* there by hand`;
  const address = url ? addressOf(url) : link.address;
  try {
    const hadIndex = await new (await loadOpenSearch()).OpenSearchEngine(folder, url ?? address, name).remove();
    if (!hadIndex && address !== link.address) warn(`The crawl's index may be left at ${link.address}. ${left}.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`${error.message} The crawl's index is left. ${left}.`);
  }
}
