import type { Logger } from 'pino';
import type { Settings } from '../../config/index.ts';
import { outfit } from '../../extensions/index.ts';
import { LoginStore, RobotsStore } from '../../frontier/index.ts';
import { createGuard } from '../../http/index.ts';
import { Admission, askIfChanged, RobotsCache, type TurnContext } from '../../pipeline/index.ts';
import { scopeRules } from '../../scope/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../index.ts';
import type { Load } from './load.ts';

export interface Workplace {
  readonly crawl: CrawlHandle;
  readonly folder: CrawlFolder;
  readonly load: Load;
  readonly log: Logger;
  /** Ends the shift gently. */
  readonly signal: AbortSignal;
}

/** The parts that outlast a change of options. */
export type Fixtures = Pick<TurnContext, 'frontier' | 'fetcher' | 'store' | 'onVisit'>;

/** A kit holds all that a worker caches, so making a new one drops it. A UserError here refuses the crawl. */
export async function createKit(
  settings: Settings,
  { crawl, folder, log }: Workplace,
  fixtures: Fixtures,
): Promise<TurnContext> {
  const revisit = settings.baseline ? askIfChanged(folder) : undefined;
  const robots = new RobotsCache(new RobotsStore(crawl.scripts));
  return {
    ...fixtures,
    ...(await outfit(settings, new LoginStore(crawl.scripts), (message) => log.warn(message), revisit)),
    guard: createGuard(settings.allowPrivate),
    robots,
    admission: new Admission(settings, [...scopeRules(settings), robots.refuseForbidden], fixtures.frontier),
  };
}
