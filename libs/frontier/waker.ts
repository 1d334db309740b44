import type { WakeUp } from './lease.ts';
import { EARLY_MS } from './pace.ts';
import { openQueue } from './queues.ts';
import type { Scripts } from './scripts.ts';

/** A script cannot add a job, so it names those that its caller must add. */
export interface Waking {
  readonly wakeUps?: readonly (WakeUp & { readonly delayMs: number })[];
}

type TurnQueue = ReturnType<typeof openQueue<WakeUp>>;

/** A bulk builds a Redis pipeline, which costs more than adding one job does. */
function addJobs(queue: TurnQueue, jobs: Parameters<TurnQueue['addBulk']>[0]): Promise<unknown> {
  const [only] = jobs;
  return only && jobs.length === 1 ? queue.add(only.name, only.data, only.opts) : queue.addBulk(jobs);
}

/** Adds those jobs, to the queues of the partition whose script named them. */
export class Waker {
  private readonly queues = new Map<string, TurnQueue>();
  private isClosed = false;

  async wake(scripts: Scripts, { wakeUps = [] }: Waking): Promise<void> {
    const jobs = wakeUps.map(({ delayMs, ...data }) => ({
      name: 'turn',
      data,
      opts: delayMs > EARLY_MS ? { delay: delayMs - EARLY_MS + 1 } : {},
    }));
    for (const lane of new Set(jobs.map(({ data }) => data.lane))) {
      if (this.isClosed) return;
      const queue = this.queueOf(scripts, lane);
      const ofLane = jobs.filter(({ data }) => data.lane === lane);
      // The host stays in the due set, so a sweep makes up for a job that could not be added.
      await addJobs(queue, ofLane).catch(scripts.reportQueueError);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
  }

  private queueOf(scripts: Scripts, lane: WakeUp['lane']): TurnQueue {
    const name = lane ? 'renders' : 'turns';
    const queue = this.queues.get(name + scripts.partition) ?? openQueue<WakeUp>(scripts, name);
    this.queues.set(name + scripts.partition, queue);
    return queue;
  }
}
