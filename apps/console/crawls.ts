// Reaches any crawl cheaply enough to be asked every second.
import { LRUCache } from 'lru-cache';
import { messageOf, UserError } from '../../libs/base/index.ts';
import { checkName } from '../../libs/config/index.ts';
import {
  type Backends,
  type CrawlHandle,
  crawlHandle,
  findFiles,
  type LocatedCrawl,
  livePrivateUrl,
  PRIVATE_DIRECTORY,
  privateUrl,
  readStatus,
  type Status,
  withCrawl,
} from '../../libs/control/index.ts';
import {
  type CrawlChange,
  connectRedis,
  findCrawl,
  listCrawls,
  type RedisClient,
  type Snapshot,
} from '../../libs/frontier/index.ts';
import { CrawlFolder, listFolders } from '../../libs/storage/index.ts';
import { HttpError } from './http-error.ts';
import type { Freshness } from './reader/kept-answers.ts';

/** How long a crawl whose Redis would not start is left alone. */
const START_ERROR_MS = 10_000;

/** Cached answers about a crawl that is not running. They hold while `url` does: each start of its Redis changes it. */
interface IdleCrawl {
  readonly url: string | undefined;
  readonly answers: LRUCache<string, Promise<unknown>>;
}

const isPrivate = async (folder: CrawlFolder | undefined): Promise<boolean> =>
  (await folder?.has(PRIVATE_DIRECTORY)) ?? false;

export class Crawls {
  /** Why the last run here failed, by the crawl's name. One that fails before its first page leaves nothing else. */
  readonly runFaults = new LRUCache<string, string>({ max: 100 });
  private readonly backends: Backends;
  private readonly connections = new Map<string, Promise<RedisClient>>();
  private readonly idleCrawls = new Map<string, IdleCrawl>();
  private readonly startErrors = new LRUCache<string, Error>({ max: 1000, ttl: START_ERROR_MS });
  private lastIdleRead: Promise<unknown> = Promise.resolve();

  constructor(place: Backends) {
    this.backends = place;
  }

  /** The shared Redis, if there is one. */
  async shared(): Promise<RedisClient | undefined> {
    if (!this.backends.redis) return undefined;
    return this.connect(this.backends.redis).catch((error: unknown) => {
      throw new HttpError(503, messageOf(error));
    });
  }

  async names(): Promise<string[]> {
    const redis = await this.shared();
    return [...new Set([...(await listFolders(this.backends.data)), ...(redis ? await listCrawls(redis) : [])])].sort();
  }

  /** The only way from a request's name to a path. */
  async findFolder(name: string): Promise<CrawlFolder | undefined> {
    if (checkName(name) !== name) return undefined;
    const here = await CrawlFolder.find(this.backends.data, name);
    if (here && (!here.store || (await isPrivate(here)))) return here;
    // A crawl in a store gets a folder here, which is how readers and exports find it. It may have started afresh.
    const redis = await (here ? this.shared().catch(() => undefined) : this.shared());
    const found = redis && (await findCrawl(redis, name));
    const folder =
      found && found.state !== 'deleted' ? await findFiles(crawlHandle(redis, found), this.backends.data) : undefined;
    await folder?.keepHere();
    return folder ?? here;
  }

  async folder(name: string): Promise<CrawlFolder> {
    const folder = await this.findFolder(name);
    if (folder) return folder;
    await this.mustExist(name);
    throw new HttpError(409, `The folder of the crawl ${name} is not here. Give the console its --data.`);
  }

  async mustExist(name: string): Promise<void> {
    if ((await this.names()).includes(checkName(name))) return;
    const fault = this.runFaults.get(name);
    throw new HttpError(
      404,
      fault ? `The crawl ${name} could not start. ${fault}` : `There is no crawl named ${name}.`,
    );
  }

  /** The crawl, if its Redis is up. It starts none. */
  async live(name: string): Promise<LocatedCrawl | undefined> {
    const folder = await this.findFolder(name);
    const redis = folder && (await isPrivate(folder)) ? await this.attach(folder) : await this.shared();
    const found = redis && (await findCrawl(redis, name));
    if (!redis || !found) return undefined;
    return { crawl: crawlHandle(redis, found), folder: folder?.id === found.id ? folder : undefined, isIdle: false };
  }

  /** Asks a question that changes nothing. An idle crawl's Redis is started for it once, and the answer is cached. */
  async ask<T>(name: string, question: string, read: (crawl: CrawlHandle) => Promise<T>): Promise<T> {
    const live = await this.live(name).catch(() => undefined);
    // A private Redis may end between two commands.
    const answer = live && (await read(live.crawl).catch(() => undefined));
    if (answer !== undefined) return answer;
    const folder = await this.findFolder(name);
    if (!folder || !(await isPrivate(folder))) return this.reach(name, ({ crawl }) => read(crawl));
    const kept = (await this.idleCrawlOf(folder))?.answers.get(question);
    if (kept) return kept as Promise<T>;
    const reading = this.lastIdleRead.then(() => this.readIdle(folder, question, read));
    this.lastIdleRead = reading.catch(() => {});
    return reading;
  }

  async status(name: string): Promise<Status> {
    const status = await this.ask(name, 'status', (crawl) => readStatus(crawl));
    const fault = status.state === 'stopped' ? this.runFaults.get(name) : undefined;
    return fault && !status.holdUps.includes(fault) ? { ...status, holdUps: [fault, ...status.holdUps] } : status;
  }

  /** For a question that the folder answers, which needs no Redis and starts none. */
  async freshness(name: string): Promise<Freshness> {
    const live = await this.live(name).catch(() => undefined);
    const snapshot = await live?.crawl.inspection.snapshot().catch(() => undefined);
    return { mayBeOld: snapshot?.state === 'running' };
  }

  snapshot(name: string): Promise<Snapshot> {
    return this.ask(name, 'snapshot', ({ inspection }) => inspection.snapshot());
  }

  /** Pauses or stops the crawl. That needs no owner, so it waits behind no other change. */
  async halt(name: string, change: Pick<CrawlChange, 'state' | 'from'>): Promise<void> {
    await this.reach(name, ({ crawl }) => crawl.steering.change(change));
    // The change may have gone to a Redis that was started for a question, whose answer is now old.
    await this.lastIdleRead;
    this.idleCrawls.delete(name);
  }

  /** Runs `use` on the crawl, starting its private Redis for a moment if need be. */
  async reach<T>(name: string, use: (reached: LocatedCrawl) => Promise<T>): Promise<T> {
    await this.mustExist(name);
    return withCrawl(this.backends, name, use);
  }

  async close(): Promise<void> {
    await this.lastIdleRead;
    for (const connection of this.connections.values()) (await connection.catch(() => undefined))?.disconnect();
  }

  private async idleCrawlOf(folder: CrawlFolder): Promise<IdleCrawl | undefined> {
    const url = await privateUrl(folder);
    const idle = this.idleCrawls.get(folder.name);
    return idle?.url === url ? idle : undefined;
  }

  /** One at a time, so that a list of many crawls does not start as many servers at once. */
  private async readIdle<T>(
    folder: CrawlFolder,
    question: string,
    read: (crawl: CrawlHandle) => Promise<T>,
  ): Promise<T> {
    const answers = (await this.idleCrawlOf(folder))?.answers ?? new LRUCache<string, Promise<unknown>>({ max: 50 });
    if (answers.has(question)) return answers.get(question) as Promise<T>;
    const fault = this.startErrors.get(folder.id);
    if (fault) throw fault;
    let wasReached = false;
    try {
      return await withCrawl(this.backends, folder.name, async ({ crawl, isIdle }) => {
        wasReached = true;
        const answer = await read(crawl);
        if (isIdle) {
          answers.set(question, Promise.resolve(answer));
          this.idleCrawls.set(folder.name, { url: await privateUrl(folder), answers });
        }
        return answer;
      });
    } catch (error) {
      if (!wasReached && error instanceof UserError) this.startErrors.set(folder.id, error);
      throw error;
    }
  }

  private async attach(folder: CrawlFolder): Promise<RedisClient | undefined> {
    const url = await livePrivateUrl(folder);
    return url && this.idleCrawls.get(folder.name)?.url !== url ? this.connect(url).catch(() => undefined) : undefined;
  }

  /** A connection fails its commands when Redis goes away, and the next call makes a new one. */
  private connect(url: string): Promise<RedisClient> {
    const known = this.connections.get(url);
    if (known) return known;
    const connection = connectRedis(url);
    const forget = (): boolean => this.connections.delete(url);
    connection.then((redis) => redis.once('end', forget), forget);
    this.connections.set(url, connection);
    return connection;
  }
}
