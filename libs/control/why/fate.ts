// What became of a URL, as far as the crawl's folder tells.
import { type Settings, sendsPosts, settingsOf, storedOptions } from '../../config/index.ts';
import { BLANK_RECORD, fingerprint, type PageRecord, type Post } from '../../model/index.ts';
import type { NextVisit } from '../../recrawl/index.ts';
import { type CrawlFolder, findInBaselines, findPosts, findRecord, recordOf } from '../../storage/index.ts';
import { atRestOf } from './at-rest.ts';

const POSTS_SHOWN = 20;

/** What became of the POSTs to a URL. */
interface Posts {
  readonly count: number;
  readonly first: readonly PageRecord[];
}

/** What became of a URL. Where only POSTs went to it, this is the first of them. */
export type Why = Fate & { readonly posts?: Posts; readonly nextVisit?: NextVisit };

type Fate =
  | PageRecord
  | { readonly url: string; readonly outcome: 'never-met' }
  | {
      readonly url: string;
      readonly outcome: 'waiting';
      readonly depth: number;
      readonly via: string | null;
      readonly post?: Post;
      readonly attempts: number;
      /** URLs of its host that come first. */
      readonly ahead: number;
      /** The earliest that it can be fetched at the host's pace, or null while the crawl stands or it is in the backlog. */
      readonly until: string | null;
      readonly detail: string;
    };

async function postsTo(folder: CrawlFolder, url: string): Promise<Posts | undefined> {
  const first: PageRecord[] = [];
  let count = 0;
  for await (const line of findPosts(folder, url)) {
    count++;
    if (first.length < POSTS_SHOWN) first.push(recordOf(line));
  }
  return count > 0 ? { count, first } : undefined;
}

async function nextVisitOf(folder: CrawlFolder, key: string): Promise<NextVisit | undefined> {
  const versions = new (await import('../../recrawl/index.ts')).Versions(folder);
  try {
    return versions.nextVisitOf(key);
  } finally {
    versions.close();
  }
}

export async function fateOf(folder: CrawlFolder, settings: Settings, url: string, waiting?: Why): Promise<Why> {
  const { revisit, rules, recrawl } = settings;
  const posts = sendsPosts(rules) ? await postsTo(folder, url) : undefined;
  const key = fingerprint(url);
  const line = waiting ? undefined : await findRecord(folder, key);
  const fate = waiting ?? (line ? recordOf(line) : posts?.first[0]);
  const nextVisit = line && recrawl !== 'off' ? await nextVisitOf(folder, key) : undefined;
  if (fate) return { ...fate, ...(posts && { posts }), ...(nextVisit && { nextVisit }) };
  const detail = revisit === 'seeds' && (await findInBaselines(folder, key));
  return detail ? { ...BLANK_RECORD, url, reason: 'in-baseline', detail } : { url, outcome: 'never-met' };
}

/** The first of the URLs that was met. One after another, so that only the first can have the index to build. */
export async function firstMet(urls: readonly string[], explainOne: (url: string) => Promise<Why>): Promise<Why> {
  for (const url of urls) {
    const why = await explainOne(url);
    if (why.outcome !== 'never-met') return why;
  }
  return { url: urls[0] ?? '', outcome: 'never-met' };
}

/** As `explain` for the first of the URLs that was met, with no Redis. Undefined where Redis may know better. */
export async function explainAtRest(folder: CrawlFolder, urls: readonly string[]): Promise<Why | undefined> {
  const atRest = await atRestOf(folder);
  if (!atRest) return undefined;
  const settings = settingsOf(atRest.options ?? (await storedOptions(folder)) ?? {});
  const why = await firstMet(atRest.isComplete ? urls : urls.slice(0, 1), (url) => fateOf(folder, settings, url));
  // Any other URL may have been queued since its line was written.
  return atRest.isComplete || (why.outcome === 'fetched' && !why.external && !why.post) ? why : undefined;
}
