import { type Settings, sendsPosts, settingsOf, storedOptions } from '../config/index.ts';
import { BLANK_RECORD, fingerprint, hostOf, type PageRecord, type Post } from '../model/index.ts';
import type { NextVisit } from '../recrawl/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { findInBaselines, findPosts, findRecord, recordOf } from '../storage/index.ts';
import { atRestOf } from './at-rest.ts';
import type { CrawlHandle } from './crawl.ts';
import { hostStatus } from './host-status.ts';
import { readStatus } from './status.ts';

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

async function waitingIn(crawl: CrawlHandle, folder: CrawlFolder, url: string): Promise<Why | undefined> {
  const waiting = await crawl.inspection.find(url, folder);
  // A page that waits for a revisit has its record.
  if (!waiting || waiting.entry.revisit) return undefined;
  const [snapshot, host, { state, endedBy, holdUps, processes }] = await Promise.all([
    crawl.inspection.snapshot(),
    crawl.inspection.host(hostOf(url)),
    readStatus(crawl, 0),
  ]);
  const ahead = waiting.where === 'queue' ? waiting.ahead : 0;
  const eachMs = (host.gapMs + (host.responseMs ?? 0)) / Math.max(1, host.turns);
  const until = Math.max(snapshot.now, host.dueAt, waiting.where === 'retry' ? waiting.until : 0) + ahead * eachMs;
  const standing = state === 'running' ? holdUps[0] : `The crawl is ${state}${endedBy ? ` (--${endedBy})` : ''}.`;
  const moving = {
    lease: 'A worker has it in hand.',
    backlog: 'Its host waits in the backlog, as more hosts have URLs than --queue-memory has room for.',
    retry: `It will be tried again${host.retryReason ? `, after ${host.retryReason}` : ''}.`,
    queue: `Its host: ${hostStatus(host, snapshot, processes).detail}.`,
  };
  const { depth, via, post, attempts = 0 } = waiting.entry;
  return {
    url: waiting.entry.url,
    outcome: 'waiting',
    depth,
    via,
    ...(post && { post }),
    attempts,
    ahead,
    until: standing || waiting.where === 'backlog' ? null : new Date(until).toISOString(),
    detail: standing ?? moving[waiting.where],
  };
}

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
  const versions = new (await import('../recrawl/index.ts')).Versions(folder);
  try {
    return versions.nextVisitOf(key);
  } finally {
    versions.close();
  }
}

/** Spares most questions the reading of all that is spilled: a URL that was never queued, or is done, is not in there. */
async function mayBeSpilled(crawl: CrawlHandle, folder: CrawlFolder, url: string): Promise<boolean> {
  if (!(await crawl.inspection.hasSeen(url))) return false;
  const line = await findRecord(folder, fingerprint(url));
  return line?.outcome !== 'fetched' || Boolean(line.external);
}

async function fateOf(folder: CrawlFolder, settings: Settings, url: string, waiting?: Why): Promise<Why> {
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

/** Redis is asked first: a URL that moves on meanwhile is in the folder before it leaves there. */
export async function explain(crawl: CrawlHandle, folder: CrawlFolder, url: string): Promise<Why> {
  const { options, counts } = await crawl.inspection.snapshot();
  const settings = settingsOf(options);
  const asksTwice = sendsPosts(settings.rules) || settings.recrawl !== 'off';
  const mayWait = !counts.spilled || asksTwice || (await mayBeSpilled(crawl, folder, url));
  return fateOf(folder, settings, url, mayWait ? await waitingIn(crawl, folder, url) : undefined);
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
  const settings = settingsOf((await storedOptions(folder)) ?? {});
  const why = await firstMet(atRest.isComplete ? urls : urls.slice(0, 1), (url) => fateOf(folder, settings, url));
  // Any other URL may have been queued since its line was written.
  return atRest.isComplete || (why.outcome === 'fetched' && !why.external && !why.post) ? why : undefined;
}
