import { MACHINE_OPTIONS } from '../../libs/config/index.ts';
import { StoredRules } from '../../libs/extensions/rules/index.ts';
import type { PageRecord } from '../../libs/model/index.ts';
import {
  type CrawlFolder,
  openFolder,
  readRecords,
  readStoredResponse,
  recordOf,
  throwIfDamaged,
  useAwsVariables,
} from '../../libs/storage/index.ts';

export interface StoredCrawl {
  readonly name: string;
  readonly folder: string;
  /** Each URL that was fetched or failed, once. If files are damaged, it throws after the last readable page. */
  pages(): AsyncIterable<PageRecord>;
  /** The body, decompressed. Undefined where no response came. Rejects if its content coding cannot be undone. */
  body(page: PageRecord): Promise<Uint8Array | undefined>;
}

async function* storedPages(folder: CrawlFolder): AsyncGenerator<PageRecord> {
  for await (const line of readRecords(folder)) if (line.outcome !== 'skipped') yield recordOf(line);
}

async function* currentPages(folder: CrawlFolder, rules: StoredRules): AsyncGenerator<PageRecord> {
  yield* rules.current(storedPages(folder));
  throwIfDamaged(folder);
}

/** Reads a crawl's folder, with no Redis. The name may be left out when there is only one crawl. */
export async function openCrawl(name?: string, options: { readonly data?: string } = {}): Promise<StoredCrawl> {
  useAwsVariables(process.env);
  const folder = await openFolder(options.data ?? MACHINE_OPTIONS.data.default, name);
  const rules = await StoredRules.of(folder);
  return {
    name: folder.name,
    folder: folder.path,
    pages: () => currentPages(folder, rules),
    body: async (page) => (await readStoredResponse(folder, page, Infinity))?.content,
  };
}
