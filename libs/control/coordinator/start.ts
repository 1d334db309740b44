// Brings a crawl's folder and its Redis state to the point where it can run, whether it is new or resumed.
import type { Logger } from 'pino';
import { sleep, UsageError, UserError } from '../../base/index.ts';
import { type CrawlOptions, resumeOptions, settingsOf, storedOptions, storeOptions } from '../../config/index.ts';
import {
  CrawlGone,
  type CrawlState,
  connectRedis,
  findCrawl,
  type PrivateRedis,
  type RedisClient,
  Spills,
  watchServers,
} from '../../frontier/index.ts';
import { linkToOpenSearch } from '../../search/engine/index.ts';
import {
  baselinesOf,
  buildOn,
  CrawlFolder,
  dependantsOf,
  listLogs,
  seedFiles,
  storeSeeds,
  takeDamage,
} from '../../storage/index.ts';
import { type CrawlHandle, crawlHandle, termsOf } from '../crawl.ts';
import { existingCrawl, withRedis } from '../locate.ts';
import { takeOwnership } from '../ownership.ts';
import { PRIVATE_DIRECTORY } from '../private-directory.ts';
import { ownRedis, redisProgram } from '../private-redis.ts';
import { markAbandoned } from '../recover.ts';
import { removeEverywhere } from '../remove.ts';
import { findShared, renamePrivateState } from '../renamed.ts';
import { feedFrontier } from '../seeding/feed.ts';
import type { GivenSeeds } from '../seeding/given.ts';
import { feedsOf } from '../seeding/names.ts';
import { announceStore } from '../store-address.ts';
import type { Baseline } from './baseline.ts';
import { discardUnstarted } from './discard.ts';
import { chooseOpenSearch } from './opensearch.ts';
import { partitionCountOf } from './partition-count.ts';
import { readRequest, type StartRequest } from './request.ts';
import { checkWebhook, prepareWebhook } from './webhook.ts';

export interface StartedCrawl {
  readonly crawl: CrawlHandle;
  readonly folder: CrawlFolder;
  readonly options: CrawlOptions;
  readonly redisUrl: string;
  readonly isPrivate: boolean;
  /** Its state before this command; undefined for a new crawl. */
  readonly earlierState: CrawlState | undefined;
  /** If it was finished before this command, how many outcomes it had then. */
  readonly earlierOutcomes: number | undefined;
  /** Puts in the seeds that are not in yet. */
  seed(signal: AbortSignal): Promise<void>;
  /** Has the cleanups remove the crawl, if this command made it and it holds nothing. */
  discardIfEmpty(): void;
}

/** What must be undone when the command ends, last first. */
export type Cleanups = (() => unknown)[];

export async function cleanUp(cleanups: Cleanups): Promise<void> {
  for (const cleanup of cleanups.reverse()) await cleanup();
}

/** Refuses to go on where the folder and Redis are not each other's, since pages would be lost or fetched twice. */
async function checkPair(
  { redis: url, data }: StartRequest,
  name: string,
  folder: CrawlFolder | undefined,
): Promise<void> {
  const isPrivate = await folder?.has(PRIVATE_DIRECTORY);
  if (!url && folder && !isPrivate && (await storedOptions(folder))) {
    throw new UsageError(
      `The crawl ${name} keeps its state on a shared Redis. Give --redis URL, or --fresh to start over.`,
    );
  }
  if (url && isPrivate) {
    throw new UsageError(`The crawl ${name} keeps its state in a private Redis. Leave out --redis, or give --fresh.`);
  }
  const found = url && (await withRedis(url, (redis) => findShared(redis, data, name)));
  if (found && found.name !== name) {
    throw new UserError(`${name} is still running as ${found.name}. End that first with: weft stop ${name}`);
  }
  if (found && found.id !== folder?.id) {
    const fix = 'Give its --data or --store, another --name, or --fresh to start over';
    throw new UserError(`This Redis holds a crawl named ${name} whose folder is not in ${data}. ${fix}.`);
  }
}

async function lock(folder: CrawlFolder, cleanups: Cleanups): Promise<void> {
  const release = await takeOwnership(folder);
  if (!release) {
    throw new UserError(
      `Another weft crawl is running in ${folder.path}. See it with weft status, or end it with weft stop.`,
    );
  }
  cleanups.push(release);
}

async function startRedis(folder: CrawlFolder, log: Logger, cleanups: Cleanups): Promise<string> {
  const onRestart = (): void => log.warn('The private Redis died. It restarts from its append-only file.');
  let server: PrivateRedis | undefined;
  // A command such as weft status may be running it for a moment.
  for (server = await ownRedis(folder, onRestart); !server; server = await ownRedis(folder, onRestart)) await sleep(50);
  cleanups.push(server.stop);
  return server.url;
}

/** Says so when Redis goes away, and when it is back. */
export function reportOutages(redis: RedisClient, log: Logger): void {
  let isAway = false;
  watchServers(redis, {
    onLost() {
      if (!isAway) log.warn('Redis is away. Nothing is lost: the work goes on when it is back.');
      isAway = true;
    },
    onBack() {
      if (isAway) log.info('Redis is back.');
      isAway = false;
    },
  });
}

/** `firstOptions` are those that a new crawl would start with. */
async function prepareFolder(
  request: StartRequest,
  name: string,
  seeds: GivenSeeds | undefined,
  firstOptions: CrawlOptions,
): Promise<{ folder: CrawlFolder; isNew: boolean }> {
  const { data, fresh, log } = request;
  let folder = await existingCrawl(request, name, fresh !== undefined);
  const store = request.store ?? folder?.storeRoot;
  if (!seeds && (fresh || !folder || (await seedFiles(folder)).length === 0)) {
    const cause = fresh ? '--fresh starts from nothing' : `There is no crawl named ${name} to resume in ${data}`;
    throw new UsageError(`${cause}. Give a URL to crawl, or --seeds-file.`);
  }
  if (!request.redis) redisProgram();
  // Wrong options are refused before anything is made or replaced.
  if (fresh || !folder) resumeOptions(name, undefined, firstOptions);
  const opensearch = await chooseOpenSearch(request, folder);
  if (fresh) {
    const released: Cleanups = [];
    await folder?.keepHere();
    if (folder) await lock(folder, released);
    for (const release of released) release();
    const dependants = folder && fresh === 'delete' ? await dependantsOf(data, folder) : [];
    if (dependants.length > 0)
      log.warn(`${name} was a baseline of ${dependants.join(', ')}, whose unchanged pages go with it.`);
    const aside = await removeEverywhere(request, name, fresh === 'keep', log);
    if (aside) log.info(`The earlier crawl is kept in ${aside}. Add --yes to delete it instead.`);
    folder = undefined;
  }
  await checkPair(request, name, folder);
  await folder?.keepHere();
  const prepared = folder ?? (await CrawlFolder.create(data, name, store));
  if (opensearch) await linkToOpenSearch(prepared, opensearch);
  return { folder: prepared, isNew: !folder };
}

/** What a start has settled before it touches Redis. */
interface Plan {
  readonly folder: CrawlFolder;
  readonly seeds: GivenSeeds | undefined;
  readonly baseline: Baseline | undefined;
}

/** If it is refused, the cleanups leave no new crawl behind. */
export async function startCrawl(asked: StartRequest, cleanups: Cleanups): Promise<StartedCrawl> {
  const { request, name, seeds, baseline } = await readRequest(asked);
  const { folder, isNew } = await prepareFolder(request, name, seeds, { ...baseline?.options, ...request.given });
  if (request.isExclusive) await lock(folder, cleanups);
  let isDiscarded = false;
  const discardIfEmpty = (): void => {
    isDiscarded = isNew;
  };
  // It runs after Redis has stopped and before the lock is released. Its failure must not hide the refusal.
  cleanups.push(() => isDiscarded && discardUnstarted(folder, request.redis).catch(() => {}));
  try {
    return { ...(await openState(request, { folder, seeds, baseline }, cleanups)), discardIfEmpty };
  } catch (error) {
    discardIfEmpty();
    throw error;
  }
}

async function openState(
  request: StartRequest,
  { folder, seeds, baseline }: Plan,
  cleanups: Cleanups,
): Promise<Omit<StartedCrawl, 'discardIfEmpty'>> {
  const { given, log } = request;
  const { name } = folder;
  const stored = await storedOptions(folder);
  const options = resumeOptions(name, stored, stored ? given : { ...baseline?.options, ...given });
  await checkWebhook(options, request.variables);
  const redisUrl = request.redis ?? (await startRedis(folder, log, cleanups));
  const redis = await connectRedis(redisUrl, { outlastsOutages: true });
  cleanups.push(() => redis.disconnect());
  reportOutages(redis, log);

  if (!request.redis) await renamePrivateState(redis, folder);
  const found = await findCrawl(redis, name);
  const earlierState = found?.state;
  const partitionCount = partitionCountOf(redis, request.partitions, found);
  const crawl = crawlHandle(redis, { name, id: folder.id, partitionCount }, log);
  if (earlierState === 'deleted')
    throw new UserError(`The crawl ${name} was being deleted. Run weft delete again, or give --fresh.`);
  if (!earlierState && (await listLogs(folder)).length > 0) throw new CrawlGone(name);
  if (!earlierState && !(await crawl.steering.create()))
    throw new UserError(`Another crawl has just taken the name ${name}.`);
  // A Redis that is full would refuse what follows.
  if (earlierState) await new Spills(crawl.partitions, folder).relieve();
  await announceStore(crawl, folder);
  if (earlierState && !request.redis) await markAbandoned(crawl, folder);
  const { fetched = 0, failed = 0, skipped = 0 } = (await crawl.inspection.snapshot()).counts;
  const earlierOutcomes = earlierState === 'finished' ? fetched + failed + skipped : undefined;
  if (seeds) await storeSeeds(folder, seeds.rows);
  if (baseline && !stored) await buildOn(folder, baseline.folder);
  await prepareWebhook(folder, { stored, options, isOperators: given.webhook !== undefined && !request.opens });
  await storeOptions(folder, options);
  const settings = settingsOf(options);
  const lifted = settingsOf(stored ?? options).exclude.filter((pattern) => !settings.exclude.includes(pattern));
  if (lifted.length > 0)
    log.warn(`${name} no longer excludes ${lifted.join(', ')}: the given --exclude replaces its list.`);
  const { seeding: feeds = [] } = await crawl.steering.change({
    terms: termsOf(options),
    seedFiles: await feedsOf(folder, settings),
    state: 'running',
    from: ['paused', 'stopped', 'finished'],
  });
  const seed = async (signal: AbortSignal): Promise<void> => {
    await feedFrontier(crawl, folder, { feeds, settings, signal });
    const damage = baseline && takeDamage(baseline.folder, ...(await baselinesOf(folder)));
    if (damage) log.warn(damage);
  };
  return { crawl, folder, options, redisUrl, isPrivate: !request.redis, earlierState, earlierOutcomes, seed };
}
