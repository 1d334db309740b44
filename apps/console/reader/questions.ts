// What a reader can be asked of a crawl's folder.
import { fingerprint, isSuccess, type PageRecord, UNREADABLE_REASONS } from '../../../libs/model/index.ts';
import type { Catalog, PageDetails, Pagination, SearchOptions } from '../../../libs/search/catalog/index.ts';
import { engineOf, openSqliteCatalog } from '../../../libs/search/engine/index.ts';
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
import { changes, history } from './changes.ts';
import { type Freshness, indexStampOf, keptAnswer, logStampOf } from './kept-answers.ts';
import { damage, recent, sizeOfLogs, skips } from './logs.ts';
import { past } from './past-rates.ts';

/** How many ranks are kept. `weft rank` prints them all. */
const MAX_RANKS = 10_000;
const SHOWN_SOURCES = 10;

type OfUrl = Pagination & { readonly url: string };
type Paging = Required<Pagination>;

/** The console's own --opensearch. It never comes from a request. */
type Reaching = { readonly opensearch: string | undefined };

const pageOf = <T>(all: readonly T[], { limit, offset }: Paging): T[] => all.slice(offset, offset + limit);

async function fromLogs<T>(
  folder: CrawlFolder,
  question: string,
  { mayBeOld }: Freshness,
  work: () => Promise<T>,
): Promise<T> {
  return keptAnswer(folder, { question, mayBeOld, stamp: await logStampOf(folder) }, work);
}

async function fromIndex<T>(
  folder: CrawlFolder,
  question: string,
  { mayBeOld }: Freshness,
  use: (catalog: Catalog) => T,
): Promise<T> {
  return keptAnswer(folder, { question, mayBeOld, stamp: await indexStampOf(folder) }, () => withCatalog(folder, use));
}

async function withCatalog<T>(folder: CrawlFolder, use: (catalog: Catalog) => T | Promise<T>): Promise<T> {
  const catalog = await openSqliteCatalog(folder);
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

async function rank(folder: CrawlFolder, query: Paging & Freshness & { graph: 'pages' | 'hosts' | 'fields' }) {
  const { graph } = query;
  const all = await (graph === 'fields'
    ? fromLogs(folder, graph, query, () => rankOfFields(folder))
    : fromIndex(folder, graph, query, (catalog) => catalog.rank({ graph, top: MAX_RANKS })));
  const shown = pageOf(all, query).map((node) => ({ ...node, title: null }));
  if (graph !== 'pages') return shown;
  return withCatalog(folder, (catalog) =>
    Promise.all(shown.map(async (node) => ({ ...node, title: (await catalog.page(node.id))?.record.title ?? null }))),
  );
}

const targetsOf = (folder: CrawlFolder, freshness: Freshness) =>
  fromLogs(folder, 'broken links', freshness, async () =>
    (await import('../../../libs/export/link-check/index.ts')).brokenTargets(folder),
  );

async function brokenLinks(folder: CrawlFolder, query: Paging & Freshness & { verdict: string }) {
  const targets = (await targetsOf(folder, query)).filter(({ verdict }) => verdict === query.verdict);
  return pageOf(targets, query).map(({ from, reason, linkedAs, ...target }) => ({
    ...target,
    reason: reason === 'http-error' ? null : reason,
    linkedAs: linkedAs.slice(0, SHOWN_SOURCES),
    links: from.length,
    from: from.slice(0, SHOWN_SOURCES),
  }));
}

async function brokenLinkSources(folder: CrawlFolder, query: Paging & Freshness & { url: string }) {
  return pageOf((await targetsOf(folder, query)).find(({ url }) => url === query.url)?.from ?? [], query);
}

export const questions = {
  page,
  changes,
  history,
  rank,
  recent,
  past,
  brokenLinks,
  brokenLinkSources,
  skips: (folder: CrawlFolder, query: Paging & Freshness & { reason: string }) =>
    fromLogs(folder, `skips ${query.reason} ${query.offset} ${query.limit}`, query, () => skips(folder, query)),
  lag: async (folder: CrawlFolder, { enabled, opensearch }: Reaching & { enabled: boolean }) => ({
    lagBytes: enabled ? await (await engineOf(folder, opensearch)).lag() : 0,
    logBytes: await sizeOfLogs(folder),
  }),
  damage: (folder: CrawlFolder, freshness: Freshness) => fromLogs(folder, 'damage', freshness, () => damage(folder)),
  search: async (folder: CrawlFolder, { q, opensearch, ...options }: SearchOptions & Reaching & { q: string }) =>
    (await engineOf(folder, opensearch)).search(q, options),
  linksIn: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.linksIn(query.url, query)),
  linksOut: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.linksOut(query.url, query)),
  copies: (folder: CrawlFolder, query: OfUrl) => withCatalog(folder, (catalog) => catalog.copies(query.url, query)),
  duplicates: (folder: CrawlFolder, paging: Pagination) =>
    withCatalog(folder, (catalog) => catalog.duplicateGroups(paging)),
  graph: (folder: CrawlFolder, query: Freshness & { host?: string; limit: number }) =>
    fromIndex(folder, `graph ${query.limit} ${query.host}`, query, (catalog) => catalog.linkGraph(query)),
};

export type Questions = typeof questions;
