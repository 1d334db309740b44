import type { PageRecord } from '../model/index.ts';
import { type CrawlFolder, findRecords, LogView } from '../storage/index.ts';

/** A link that was left alone, because following it could change something. */
export type SkippedAction = Pick<PageRecord, 'url' | 'via' | 'anchor' | 'detail'>;

const MAX_LISTED = 100;
/** Some of those that were logged as actions have since been fetched as pages. */
const MAX_EXAMINED = 10 * MAX_LISTED;

async function firstKeys(folder: CrawlFolder): Promise<Set<string>> {
  const keys = new Set<string>();
  const view = await LogView.of(folder);
  for await (const { lines } of view.read({ kinds: ['page', 'sitemap', 'refusal'], containing: '"reason":"action"' })) {
    for (const { line } of lines) keys.add(line.key);
    if (keys.size >= MAX_EXAMINED) break;
  }
  return keys;
}

/** The first of a crawl's skipped actions. */
export async function skippedActions(folder: CrawlFolder): Promise<SkippedAction[]> {
  const actions = new Map<string, SkippedAction>();
  for await (const { key, reason, url, via, anchor, detail } of findRecords(folder, await firstKeys(folder))) {
    if (reason === 'action') actions.set(key, { url, via, anchor, detail });
    else actions.delete(key);
  }
  return [...actions.values()].slice(0, MAX_LISTED);
}
