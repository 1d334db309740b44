import { createRequire } from 'node:module';
import type { JobsOptions, Processor, Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { prefixOf, queueNames } from './keys.ts';

export type QueueName = keyof typeof queueNames;

// Loaded at first use, as most commands never need it; and by require, which takes half the time that import does.
const bullmq = (): typeof import('bullmq') => createRequire(import.meta.url)('bullmq');

/** For a process that will need it, and has nothing to do yet. */
export const preloadQueues = (): void => void bullmq();

const jobOptions: JobsOptions = { removeOnComplete: true, removeOnFail: true };

// Our keys are the truth and a job is only a wake-up, so a queue's errors cost time and never a URL.
const ignore = (): void => {};

export function openQueue<Data>(
  redis: Redis,
  crawl: string,
  name: QueueName,
): Queue<Data, void, string, Data, void, string> {
  return new (bullmq().Queue)<Data, void, string, Data, void, string>(queueNames[name], {
    connection: redis,
    prefix: prefixOf(crawl),
    defaultJobOptions: jobOptions,
    streams: { events: { maxLen: 100 } },
    skipWaitingForReady: true,
  }).on('error', ignore);
}

export function consumeQueue<Data>(
  redis: Redis,
  crawl: string,
  name: QueueName,
  concurrency: number,
  processor: Processor<Data, void>,
): Worker<Data, void> {
  return new (bullmq().Worker)(queueNames[name], processor, {
    connection: redis,
    prefix: prefixOf(crawl),
    concurrency,
    // A job's stall count is never reset, so any reachable limit would fail it for good.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: 500,
  }).on('error', ignore);
}
