import { messageOf } from '../../libs/base/index.ts';
import { MACHINE_OPTIONS, parseOptions, parseTime } from '../../libs/config/index.ts';
import { loadMarkdown, type Selectors } from '../../libs/content/article/index.ts';
import type { PageMetadata } from '../../libs/content/metadata/index.ts';
import { lazy } from '../../libs/content/readers/index.ts';
import type { ChangeReport, PageHistory } from '../../libs/control/changes/index.ts';
import type { ExportSummary } from '../../libs/export/index.ts';
import type { ReplayServer } from '../../libs/export/replay/index.ts';
import { StoredRules } from '../../libs/extensions/rules/index.ts';
import type { PageRecord } from '../../libs/model/index.ts';
import type { SearchHit, SearchOptions } from '../../libs/search/catalog/index.ts';
import { engineOf } from '../../libs/search/engine/index.ts';
import {
  type CrawlFolder,
  openFolder,
  readRecords,
  readStoredContent,
  readStoredResponse,
  recordOf,
  throwIfDamaged,
  useAwsVariables,
} from '../../libs/storage/index.ts';
import type { ChangesOptions } from './changes.ts';
import type { ExportFlags } from './export.ts';
import { type Moment, writtenMoment } from './moment.ts';

export interface StoredCrawl {
  readonly name: string;
  readonly folder: string;
  /** Each URL that was fetched or failed, once: as it is now, or was `at` a time. If files are damaged, it throws after the last readable page. */
  pages(options?: { readonly at?: Moment }): AsyncIterable<PageRecord>;
  /** The body, decompressed. Undefined where no response came. Rejects if its content coding cannot be undone. */
  body(page: PageRecord): Promise<Uint8Array | undefined>;
  /** The main text of a page, or all of a document. Undefined for other types, and for what is `unreadable`. */
  text(page: PageRecord): Promise<string | undefined>;
  /** The same as Markdown. The options are CSS selectors, as for an export. */
  markdown(page: PageRecord, options?: Selectors): Promise<string | undefined>;
  /** What `--meta` exports. Undefined where no response came. */
  metadata(page: PageRecord): Promise<PageMetadata | undefined>;
  /** The best hits first, 10 unless `limit` says otherwise. Rejects if the crawl has no index. */
  search(query: string, options?: SearchOptions): Promise<SearchHit[]>;
  /** What a crawl with `recrawl` has found added, changed or gone, oldest first. */
  changes(options?: ChangesOptions): AsyncIterable<ChangeReport>;
  /** A page's versions, which `body`, `text` and `markdown` can read, and when it is next due. */
  history(url: string): Promise<PageHistory>;
  /** Does what `weft export` does, to the path `out`. */
  export(flags: ExportFlags): Promise<ExportSummary>;
  /** What `weft serve` does. It listens on loopback, by default at any free port, until it is closed. */
  serve(options?: ServeOptions): Promise<ReplayServer>;
}

interface ServeOptions {
  readonly port?: number;
  /** Shows each page as it was then. */
  readonly at?: Moment;
}

const timeOf = (at: Moment | undefined): number | undefined =>
  at === undefined ? undefined : parseTime(writtenMoment(at));

async function* storedPages(folder: CrawlFolder, at: number | undefined): AsyncGenerator<PageRecord> {
  for await (const line of readRecords(folder, { at })) if (line.outcome !== 'skipped') yield recordOf(line);
}

async function* currentPages(
  folder: CrawlFolder,
  rules: StoredRules,
  at: Moment | undefined,
): AsyncGenerator<PageRecord> {
  yield* rules.current(storedPages(folder, timeOf(at)));
  throwIfDamaged(folder);
}

async function markdownOf(
  folder: CrawlFolder,
  page: PageRecord,
  { select, remove }: Selectors = {},
): Promise<string | undefined> {
  (await loadMarkdown()).checkSelectors({ select, remove });
  const content = await readStoredContent(folder, page, { needs: 'markdown' });
  return (await content?.markdown({ select, remove }))?.markdown;
}

interface OpenOptions {
  readonly data?: string;
  /** How to reach the crawl's OpenSearch, where that takes a password or is not at the address that the crawl remembers. */
  readonly opensearch?: string;
}

async function serve(folder: CrawlFolder, { port = 0, at }: ServeOptions = {}): Promise<ReplayServer> {
  const { serveReplay } = await import('../../libs/export/replay/index.ts');
  return serveReplay(folder, [port], { at: timeOf(at), onError: (error) => process.emitWarning(messageOf(error)) });
}

/** Reads a crawl's folder, with no Redis. The name may be left out when there is only one crawl. */
export async function openCrawl(name?: string, options: OpenOptions = {}): Promise<StoredCrawl> {
  useAwsVariables(process.env);
  const { opensearch } = parseOptions(MACHINE_OPTIONS, { opensearch: options.opensearch });
  const folder = await openFolder(options.data ?? MACHINE_OPTIONS.data.default, name);
  const rules = await StoredRules.of(folder);
  const metadata = lazy(async () => (await import('../../libs/storage/metadata/index.ts')).StoredMetadata.of(folder));
  return {
    name: folder.name,
    folder: folder.path,
    pages: ({ at } = {}) => currentPages(folder, rules, at),
    body: async (page) => (await readStoredResponse(folder, page, Infinity))?.content,
    text: async (page) => (await readStoredContent(folder, page, { needs: 'article' }))?.article()?.text,
    markdown: (page, selectors) => markdownOf(folder, page, selectors),
    metadata: async (page) => (await metadata()).read(page),
    search: async (query, searchOptions) => (await engineOf(folder, opensearch)).search(query, searchOptions),
    async *changes(changesOptions) {
      yield* (await import('./changes.ts')).readChanges(folder, changesOptions);
    },
    history: async (url) => (await import('./changes.ts')).readHistory(folder, url),
    export: async (flags) => (await import('./export.ts')).exportTo(folder, flags),
    serve: (serveOptions) => serve(folder, serveOptions),
  };
}
