import { settingsOf } from '../config/index.ts';
import type { Snapshot } from '../frontier/index.ts';

/** The limit that lets the crawl fetch nothing more, however much is queued. */
export function limitReached({ options, counts, elapsedMs }: Snapshot): 'max-pages' | 'max-time' | null {
  const { maxPages, maxTime, recrawl } = settingsOf(options);
  if (recrawl === 'off' && maxPages !== null && (counts.fetched ?? 0) >= maxPages) return 'max-pages';
  return maxTime !== null && elapsedMs >= maxTime ? 'max-time' : null;
}
