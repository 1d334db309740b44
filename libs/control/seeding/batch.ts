import type { CheckedUrl, Links, Seeding } from '../../frontier/index.ts';

const BATCH = 1000;

/** What one step of a feed puts into the frontier. */
export interface FeedBatch extends Seeding {
  readonly areas?: Links['areas'];
  readonly entries?: Links['admitted'];
  readonly checked?: readonly CheckedUrl[];
}

export async function* batched<T>(items: AsyncIterable<T>): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < BATCH) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
