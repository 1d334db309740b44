import { sleep } from '../../libs/base/index.ts';
import { MACHINE_OPTIONS } from '../../libs/config/index.ts';
import { StoredRules } from '../../libs/extensions/rules/index.ts';
import type { PageRecord } from '../../libs/model/index.ts';
import {
  type CrawlFolder,
  listLogs,
  openFolder,
  readLog,
  readRecords,
  readStoredResponse,
  recordOf,
  useAwsVariables,
} from '../../libs/storage/index.ts';

const POLL_MS = 100;

export interface StoredCrawl {
  readonly name: string;
  readonly folder: string;
  /** Each URL that was fetched or failed, once. */
  pages(): AsyncIterable<PageRecord>;
  /** The body, decompressed. Undefined where no response came. */
  body(page: PageRecord): Promise<Uint8Array | undefined>;
}

/** `seen` gains the key of each page. */
async function* storedPages(folder: CrawlFolder, seen?: Set<string>): AsyncGenerator<PageRecord> {
  for await (const line of readRecords(folder)) {
    seen?.add(`${line.key} ${line.status}`);
    if (line.outcome !== 'skipped') yield recordOf(line);
  }
}

/** The stored pages, and then new ones as they are written, until `ended` fires. */
export async function* followPages(folder: CrawlFolder, ended: AbortSignal): AsyncGenerator<PageRecord> {
  const offsets = new Map<string, number>();
  const seen = new Set<string>();
  const earlier = await listLogs(folder);
  yield* storedPages(folder, seen);
  // A log may have ended within a line just then, so it is read on from its last whole one.
  for (const { file, size } of earlier) {
    const start = Math.max(0, size - (1 << 16));
    for await (const lines of folder.lines(file, start, size))
      offsets.set(file, lines.at(-1)?.end ?? offsets.get(file) ?? 0);
  }
  for (let isLast = false; !isLast; await sleep(POLL_MS, ended)) {
    isLast = ended.aborted;
    for (const { file, size } of await listLogs(folder)) {
      for await (const batch of readLog(folder, file, offsets.get(file) ?? 0, size)) {
        for (const { line, end } of batch) {
          offsets.set(file, end);
          const name = `${line.key} ${line.status}`;
          if (line.kind !== 'page' || line.outcome === 'skipped' || seen.has(name)) continue;
          seen.add(name);
          yield recordOf(line);
        }
      }
    }
  }
}

/** Reads a crawl's folder, with no Redis. The name may be left out when there is only one crawl. */
export async function openCrawl(name?: string, options: { readonly data?: string } = {}): Promise<StoredCrawl> {
  useAwsVariables(process.env);
  const folder = await openFolder(options.data ?? MACHINE_OPTIONS.data.default, name);
  const rules = await StoredRules.of(folder);
  return {
    name: folder.name,
    folder: folder.path,
    pages: () => rules.current(storedPages(folder)),
    body: async (page) => (await readStoredResponse(folder, page))?.content,
  };
}
