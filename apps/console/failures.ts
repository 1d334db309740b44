import type { CrawlHandle } from '../../libs/control/index.ts';
import type { FailedUrl } from '../../libs/frontier/index.ts';
import { requestName } from '../../libs/model/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import type { ApiFailure } from './schemas.ts';

interface FailureQuery {
  readonly reason?: string | undefined;
  readonly limit: number;
  readonly offset: number;
}

const firstByName = (failures: ReadonlyMap<string, FailedUrl>, count: number): [string, FailedUrl][] =>
  [...failures].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, count);

/**
 * A page of the failures that the status counts, by URL. Redis gives them in another order after each start, so all are
 * read, and the first are kept.
 */
export async function failuresOf(
  { steering }: CrawlHandle,
  folder: CrawlFolder | undefined,
  query: FailureQuery,
): Promise<ApiFailure[]> {
  const needed = query.offset + query.limit;
  let found = new Map<string, FailedUrl>();
  for await (const batch of steering.failures(folder)) {
    for (const failure of batch) {
      const { entry, reason } = failure;
      if (entry.kind !== 'sitemap' && (query.reason ?? reason) === reason) found.set(requestName(entry), failure);
    }
    if (found.size > 2 * needed) found = new Map(firstByName(found, needed));
  }
  return firstByName(found, needed)
    .slice(query.offset)
    .map(([, { entry, reason, detail, at }]) => ({ url: entry.url, reason, detail, via: entry.via, at }));
}
