import type { Logger } from 'pino';
import { type CrawlOptions, settingsOf } from '../../config/index.ts';
import { checkOpenSearch, readLink } from '../../search/engine/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';

interface OpenSearchRequest {
  readonly opensearch?: string | undefined;
  readonly given: CrawlOptions;
  /** The indexer will be this command's own. */
  readonly isExclusive: boolean;
  readonly log: Logger;
}

/** The OpenSearch that a starting crawl is to use: the given one, or else that of `folder`. Rejects if it refuses. */
export async function chooseOpenSearch(
  { opensearch, given, isExclusive, log }: OpenSearchRequest,
  folder: CrawlFolder | undefined,
): Promise<string | undefined> {
  if (settingsOf(given).noIndex) return undefined;
  const url = opensearch ?? (folder && (await readLink(folder))?.address);
  // Indexers elsewhere may have a password that this command lacks.
  if (url && (opensearch || isExclusive)) await checkOpenSearch(url, (message) => log.warn(message));
  return url;
}
