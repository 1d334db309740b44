// What a reader can be asked of a crawl's folder.
import { LRUCache } from 'lru-cache';
import { fingerprint, isSuccess, type PageRecord, UNREADABLE_REASONS } from '../../../libs/model/index.ts';
import {
  type Catalog,
  openCatalog,
  type PageDetails,
  type Pagination,
  type SearchOptions,
} from '../../../libs/search/catalog/index.ts';
import { indexLag } from '../../../libs/search/indexing/index.ts';
import { type RankedNode, rankPairs } from '../../../libs/search/rank/index.ts';
import type { CrawlFolder } from '../../../libs/storage/index.ts';
import {
  findPosts,
  findRecord,
  type LogLine,
  readRecords,
  readStoredContent,
  readStoredMessage,
  recordOf,
  throwIfDamaged,
} from '../../../libs/storage/index.ts';
import { damage, recent, sizeOfLogs, skips } from './logs.ts';
import { past } from './past-rates.ts';

/** How many ranks are kept. `weft rank` prints them all. */
const MAX_RANKS = 10_000;
/** A slow answer is kept this many times as long as it took, which bounds the share of a core that it can cost. */
const KEPT_FOR = 20;
const SLOW_MS = 250;

type OfUrl = Pagination & { readonly url: string };

const slowAnswers = new LRUCache<string, object>({ max: 20, ttl: 1, ttlResolution: 0 });

async function cachedIfSlow<T extends object>(folder: CrawlFolder, key: unknown, work: () => Promise<T>): Promise<T> {
  const id = JSON.stringify([folder.id, folder.path, key]);
  const startedAt = performance.now();
  const known = slowAnswers.get(id);
  if (known) return known as T;
  const answer = await work();
  const tookMs = performance.now() - startedAt;
  if (tookMs > SLOW_MS) slowAnswers.set(id, answer, { ttl: Math.ceil(tookMs * KEPT_FOR) });
  return answer;
}

async function withCatalog<T>(folder: CrawlFolder, use: (catalog: Catalog) => T | Promise<T>): Promise<T> {
  const catalog = openCatalog(folder);
  try {
    return await use(catalog);
  } finally {
    catalog.close();
  }
}

/** Its text is read as the indexer would read it. Only the index can count links and copies. */
async function unindexedPage(folder: CrawlFolder, record: PageRecord): Promise<PageDetails> {
  const content = isSuccess(record) ? await readStoredContent(folder, record, { needs: 'article' }) : undefined;
  const article = content?.article() ?? { text: null, lang: null, description: null };
  const error = content?.unreadable ? UNREADABLE_REASONS[content.unreadable] : null;
  return { record, ...article, error, linksIn: 0, linksOut: 0, copies: 0 };
}

async function headersOf(folder: CrawlFolder, record: PageRecord): Promise<[name: string, value: string][]> {
  const { headers = [] } = (await readStoredMessage(folder, record)) ?? {};
  return [...headers].flatMap(([name, values]) => values.map((value): [string, string] => [name, value]));
}

/** The URL's own line, or else that of the first POST to it. */
async function lineOf(folder: CrawlFolder, url: string): Promise<LogLine | undefined> {
  const line = await findRecord(folder, fingerprint(url));
  if (line) return line;
  for await (const post of findPosts(folder, url)) return post;
  return undefined;
}

/** From the index if it has the page, and else from the logs. */
async function page(folder: CrawlFolder, { url }: { url: string }) {
  const indexed = await withCatalog(folder, (catalog) => catalog.page(url)).catch(() => undefined);
  const line = indexed ? undefined : await lineOf(folder, url);
  if (!indexed && !line) throwIfDamaged(folder);
  const details = indexed ?? (line && (await unindexedPage(folder, recordOf(line))));
  return details && { ...details, indexed: Boolean(indexed), headers: await headersOf(folder, details.record) };
}

/** The rules' graph is in the page logs, not in the index. */
async function rankOfFields(folder: CrawlFolder): Promise<RankedNode[]> {
  const rules = await (await import('../../../libs/extensions/rules/index.ts')).StoredRules.of(folder);
  const pairs: [string, string][] = [];
  for await (const pair of rules.edges(readRecords(folder))) pairs.push(pair);
  return rankPairs(pairs, MAX_RANKS);
}

async function rank(folder: CrawlFolder, query: Required<Pagination> & { graph: 'pages' | 'hosts' | 'fields' }) {
  const { graph, limit, offset } = query;
  const all = await cachedIfSlow(folder, graph, () =>
    graph === 'fields'
      ? rankOfFields(folder)
      : withCatalog(folder, (catalog) => catalog.rank({ graph, top: MAX_RANKS })),
  );
  const shown = all.slice(offset, offset + limit).map((node) => ({ ...node, title: null }));
  if (graph !== 'pages') return shown;
  return withCatalog(folder, (catalog) =>
    Promise.all(shown.map(async (node) => ({ ...node, title: (await catalog.page(node.id))?.record.title ?? null }))),
  );
}

export const questions = {
  page,
  rank,
  recent,
  past,
  skips: (folder: CrawlFolder, query: Parameters<typeof skips>[1]) =>
    cachedIfSlow(folder, query, () => skips(folder, query)),
  lag: async (folder: CrawlFolder, { enabled }: { enabled: boolean }) => ({
    lagBytes: enabled ? await indexLag(folder) : 0,
    logBytes: await sizeOfLogs(folder),
  }),
  damage: (folder: CrawlFolder, _: object) => cachedIfSlow(folder, 'damage', () => damage(folder)),
  search: (folder: CrawlFolder, { q, ...options }: SearchOptions & { q: string }) =>
    withCatalog(folder, (catalog) => catalog.search(q, options)),
  linksIn: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.linksIn(query.url, query)),
  linksOut: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.linksOut(query.url, query)),
  copies: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.copies(query.url, query)),
  duplicates: (folder: CrawlFolder, paging: Pagination) =>
    withCatalog(folder, (catalog) => catalog.duplicateGroups(paging)),
  brokenLinks: (folder: CrawlFolder, paging: Pagination) =>
    withCatalog(folder, (catalog) => catalog.brokenLinks(paging)),
  graph: (folder: CrawlFolder, query: { host?: string; limit: number }) =>
    withCatalog(folder, (catalog) => catalog.linkGraph(query)),
};

export type Questions = typeof questions;
