import type { Logger } from 'pino';
import { messageOf, sleep, UserError } from '../base/index.ts';
import { type Settings, settingsOf } from '../config/index.ts';
import {
  CrawlGone,
  type CrawlState,
  type FoundCrawl,
  findCrawl,
  isLive,
  listCrawls,
  type RedisClient,
} from '../frontier/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { type CrawlHandle, crawlHandle } from './crawl.ts';
import { findFiles } from './store-address.ts';

const POLL_MS = { named: 50, all: 250 } as const;
const REFUSED_MS = 2000;

export type Progress = 'set-up' | 'committed';

/** Where a worker or an indexer looks for work. */
export interface Service {
  readonly redis: RedisClient;
  readonly data: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
  /** Serves this crawl alone, and ends with it unless `outlastsCrawl` is set. */
  readonly name?: string | undefined;
  readonly outlastsCrawl?: boolean | undefined;
  /** Told each time that it has set itself up for a crawl, or has committed URLs. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export interface ServedCrawl {
  readonly crawl: CrawlHandle;
  readonly folder: CrawlFolder;
  readonly log: Logger;
}

/** What a worker or an indexer does for each crawl. */
interface Duty {
  /** Also serves a finished crawl, once after each time that it ran. */
  readonly servesFinished?: boolean;
  /** It does not say that it has started. */
  readonly isQuiet?: boolean;
  /** True for a crawl that has no use for it. */
  passesOver?(settings: Settings): boolean;
  /** Serves until the crawl halts or the signal fires, and gives the state that it last saw. */
  serve(served: ServedCrawl): Promise<CrawlState>;
}

async function serveOnce(service: Service & Duty, found: FoundCrawl): Promise<CrawlState> {
  const log = service.log.child({ crawl: found.name });
  const crawl = crawlHandle(service.redis, found, log);
  if (service.passesOver?.(settingsOf((await crawl.inspection.snapshot()).options))) return found.state;
  const folder = await findFiles(crawl, service.data);
  if (!folder) {
    const fix = "Give --data the coordinator's data folder, or a mount of it. With no shared disk, crawl with --store";
    throw new UserError(`The folder of the crawl ${found.name} is not in ${service.data}. ${fix}.`);
  }
  return service.serve({ crawl, folder, log });
}

async function serveNamed(service: Service & Duty, name: string): Promise<void> {
  const { redis, signal, outlastsCrawl, log } = service;
  for (let looks = 0; !signal.aborted; looks++) {
    const found = await findCrawl(redis, name);
    if (found && (isLive(found.state) || (found.state === 'finished' && service.servesFinished))) {
      const state = await serveOnce(service, found);
      if (!outlastsCrawl && !isLive(state)) return;
    } else if (found?.state === 'finished' && !outlastsCrawl) return log.info(`The crawl ${name} is finished.`);
    else if (looks === 0 && !outlastsCrawl) log.info(`Waiting for the crawl ${name} to start.`);
    await sleep(POLL_MS.named, signal);
  }
}

async function serveAll(service: Service & Duty): Promise<void> {
  const { redis, signal, log } = service;
  const busy = new Map<string, Promise<unknown>>();
  const finished = new Map<string, string>();
  const complaints = new Map<string, string>();
  const look = async (name: string): Promise<void> => {
    try {
      const found = await findCrawl(redis, name);
      const run = `${found?.id} ${found?.generation}`;
      const isDue = found?.state === 'finished' && service.servesFinished && finished.get(name) !== run;
      if (found && (isLive(found.state) || isDue)) await serveOnce(service, found);
      if (isDue) finished.set(name, run);
      complaints.delete(name);
    } catch (error) {
      // One crawl's fault must not end the service of the others.
      const complaint = messageOf(error);
      if (complaints.get(name) !== complaint) log.error(error instanceof UserError ? {} : { err: error }, complaint);
      complaints.set(name, complaint);
      if (!(error instanceof CrawlGone)) await sleep(REFUSED_MS, signal);
    }
  };
  if (!service.isQuiet) log.info('Serving every crawl on this Redis.');
  while (!signal.aborted) {
    for (const name of await listCrawls(redis).catch(() => [])) {
      if (busy.has(name)) continue;
      const serving = look(name).finally(() => busy.delete(name));
      busy.set(name, serving);
    }
    await sleep(POLL_MS.all, signal);
  }
  await Promise.all(busy.values());
}

/** Serves the named crawl, waiting for it if need be, or every crawl until the signal fires. */
export function serveCrawls(service: Service, duty: Duty): Promise<void> {
  const { name } = service;
  return name === undefined ? serveAll({ ...service, ...duty }) : serveNamed({ ...service, ...duty }, name);
}
