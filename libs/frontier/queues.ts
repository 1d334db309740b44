import { type JobsOptions, type Processor, Queue, Worker } from 'bullmq';
import { QUEUE_NAMES } from './keys.ts';
import type { Scripts } from './scripts.ts';

export type QueueName = keyof typeof QUEUE_NAMES;

const JOB_OPTIONS: JobsOptions = { removeOnComplete: true, removeOnFail: true };

export function openQueue<Data>(
  { redis, prefix, reportQueueError }: Scripts,
  name: QueueName,
): Queue<Data, void, string, Data, void, string> {
  return new Queue<Data, void, string, Data, void, string>(QUEUE_NAMES[name], {
    connection: redis,
    prefix,
    defaultJobOptions: JOB_OPTIONS,
    streams: { events: { maxLen: 100 } },
    skipWaitingForReady: true,
  }).on('error', reportQueueError);
}

export function consumeQueue<Data>(
  { redis, prefix, reportQueueError }: Scripts,
  name: QueueName,
  concurrency: number,
  processor: Processor<Data, void>,
): Worker<Data, void> {
  return new Worker(QUEUE_NAMES[name], processor, {
    connection: redis,
    prefix,
    concurrency,
    // A job's stall count is never reset, so any reachable limit would fail it for good.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: 500,
  }).on('error', reportQueueError);
}
