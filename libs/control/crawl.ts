import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { type CrawlOptions, seatsOf, settingsOf } from '../config/index.ts';
import {
  type CrawlRef,
  type CrawlTerms,
  delayRangeOf,
  Inspection,
  Partitions,
  ProcessRegistry,
  type RedisClient,
  Steering,
} from '../frontier/index.ts';

const REPEAT_MS = 30_000;

/** One crawl on one Redis, through each of the frontier's interfaces. */
export interface CrawlHandle extends Pick<CrawlRef, 'name' | 'id'> {
  readonly partitions: Partitions;
  readonly processes: ProcessRegistry;
  readonly steering: Steering;
  readonly inspection: Inspection;
}

/** Logs a warning, unless it was logged a moment ago. */
export function sparingWarner(log: Logger): (message: string) => void {
  const recent = new LRUCache<string, true>({ max: 20, ttl: REPEAT_MS });
  return (message) => {
    if (recent.has(message)) return;
    recent.set(message, true);
    log.warn(message);
  };
}

/** With a log, a full Redis is reported there and waited for; without, it is an error. */
export function crawlHandle(redis: RedisClient, crawl: CrawlRef, log?: Logger): CrawlHandle {
  const { name, id } = crawl;
  const partitions = new Partitions(redis, crawl, log && sparingWarner(log));
  return {
    name,
    id,
    partitions,
    processes: new ProcessRegistry(partitions),
    steering: new Steering(partitions),
    inspection: new Inspection(partitions),
  };
}

export function termsOf(options: CrawlOptions): CrawlTerms {
  const settings = settingsOf(options);
  const { hostConcurrency, delay, maxPages, maxPagesPerSeed, maxTime } = settings;
  return {
    options: JSON.stringify(options),
    slots: hostConcurrency,
    seats: seatsOf(settings),
    blocked: settings.block,
    perSeed: maxPagesPerSeed ?? undefined,
    prefers: settings.prefer.length || undefined,
    delayMs: delayRangeOf(delay).least,
    longestDelayMs: delayRangeOf(delay).most,
    maxPages: maxPages ?? undefined,
    maxTimeMs: maxTime ?? undefined,
    recrawls: settings.recrawl === 'off' ? undefined : 1,
    queueMemory: settings.queueMemory ?? undefined,
  };
}
