import { type JobsOptions, type Processor, Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { prefixOf, QUEUE_NAMES } from './keys.ts';

export type QueueName = keyof typeof QUEUE_NAMES;

const JOB_OPTIONS: JobsOptions = { removeOnComplete: true, removeOnFail: true };

// Our keys are the truth and a job is only a wake-up, so a queue's errors cost time and never a URL.
const ignore = (): void => {};

export function openQueue<Data>(
  redis: Redis,
  crawl: string,
  name: QueueName,
): Queue<Data, void, string, Data, void, string> {
  return new Queue<Data, void, string, Data, void, string>(QUEUE_NAMES[name], {
    connection: redis,
    prefix: prefixOf(crawl),
    defaultJobOptions: JOB_OPTIONS,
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
  return new Worker(QUEUE_NAMES[name], processor, {
    connection: redis,
    prefix: prefixOf(crawl),
    concurrency,
    // A job's stall count is never reset, so any reachable limit would fail it for good.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: 500,
  }).on('error', ignore);
}
