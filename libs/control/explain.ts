// What became of a URL, or where it waits, by Redis and the folder.
import { sendsPosts, settingsOf } from '../config/index.ts';
import { fingerprint, hostOf } from '../model/index.ts';
import { type CrawlFolder, findRecord } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';
import { hostStatus } from './host-status.ts';
import { readStatus } from './status.ts';
import { fateOf, type Why } from './why/fate.ts';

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

/** Spares most questions the reading of all that is spilled: a URL that was never queued, or is done, is not in there. */
async function mayBeSpilled(crawl: CrawlHandle, folder: CrawlFolder, url: string): Promise<boolean> {
  if (!(await crawl.inspection.hasSeen(url))) return false;
  const line = await findRecord(folder, fingerprint(url));
  return line?.outcome !== 'fetched' || Boolean(line.external);
}

/** Redis is asked first: a URL that moves on meanwhile is in the folder before it leaves there. */
export async function explain(crawl: CrawlHandle, folder: CrawlFolder, url: string): Promise<Why> {
  const { options, counts } = await crawl.inspection.snapshot();
  const settings = settingsOf(options);
  const asksTwice = sendsPosts(settings.rules) || settings.recrawl !== 'off';
  const mayWait = !counts.spilled || asksTwice || (await mayBeSpilled(crawl, folder, url));
  return fateOf(folder, settings, url, mayWait ? await waitingIn(crawl, folder, url) : undefined);
}
