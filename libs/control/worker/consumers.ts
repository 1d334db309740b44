import type { Worker } from 'bullmq';
import { consumeQueue, type Partitions, type WakeUp } from '../../frontier/index.ts';

interface Consumer {
  readonly worker: Worker<WakeUp, void>;
  jobs: number;
}

/** Takes the jobs of one queue from every partition. Each may have what the others leave, and at least an equal share. */
export class Consumers {
  private readonly consumers: readonly Consumer[];
  private concurrency: number;
  private jobs = 0;

  constructor(
    partitions: Partitions,
    queue: 'turns' | 'renders',
    concurrency: number,
    serve: (wakeUp: WakeUp) => Promise<void>,
  ) {
    this.concurrency = concurrency;
    this.consumers = partitions.all.map((scripts) => {
      const worker = consumeQueue<WakeUp>(scripts, queue, concurrency, async ({ data }) => {
        this.count(consumer, 1);
        await serve(data).finally(() => this.count(consumer, -1));
      });
      const consumer: Consumer = { worker, jobs: 0 };
      return consumer;
    });
  }

  setConcurrency(concurrency: number): void {
    this.concurrency = concurrency;
    const share = Math.ceil(concurrency / this.consumers.length);
    for (const { worker, jobs } of this.consumers)
      worker.concurrency = Math.max(share, concurrency - (this.jobs - jobs));
  }

  async setPaused(isPaused: boolean): Promise<void> {
    for (const { worker } of this.consumers) {
      if (isPaused) await worker.pause(true);
      else if (worker.isPaused()) await worker.resume();
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.consumers.map(({ worker }) => worker.close()));
  }

  private count(consumer: Consumer, change: number): void {
    consumer.jobs += change;
    this.jobs += change;
    this.setConcurrency(this.concurrency);
  }
}
