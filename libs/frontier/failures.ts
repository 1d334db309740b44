// One partition's failed set: the hash `failed`, and what has been spilled from it.
import { hostOf, requestName } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { countersOf } from './counters.ts';
import { decodeFailure, encodeEntry, type FailedUrl } from './entry.ts';
import { isBudgeted } from './links.ts';
import type { Scripts } from './scripts.ts';
import { SpillFiles } from './spill/files.ts';
import { whileHeld } from './spill/hold.ts';
import { Spill } from './spill/spill.ts';

type FailureTest = (failure: FailedUrl) => boolean;

const retryOf = ({ entry: { attempts, strikes, isRefetch, ...entry }, reason }: FailedUrl): object => ({
  name: requestName(entry),
  host: hostOf(entry.url),
  entry: encodeEntry(entry),
  seed: isBudgeted(entry) ? entry.seed : undefined,
  counters: countersOf(entry.kind, 'failed', reason),
});

export class Failures {
  private readonly scripts: Scripts;
  private readonly folder: CrawlFolder | undefined;
  private readonly files: SpillFiles;

  constructor(scripts: Scripts, folder: CrawlFolder | undefined) {
    this.scripts = scripts;
    this.folder = folder;
    this.files = new SpillFiles(scripts, folder);
  }

  /** In batches. One that is spilled meanwhile may come twice. */
  async *all(): AsyncGenerator<FailedUrl[]> {
    yield* this.inRedis();
    for (const run of await this.files.runsIn(this.scripts.keys.failedRuns)) {
      yield (await this.files.read(run)).map(({ text }) => decodeFailure(text));
    }
  }

  /** Returns how many were queued. A URL that fails again meanwhile is not taken twice. */
  retry(isWanted: FailureTest, beforeQueueing: () => Promise<unknown>): Promise<number> {
    const spill = new Spill(this.scripts, this.folder);
    const queue = async (failures: readonly FailedUrl[]): Promise<number> => {
      if (failures.length === 0) return 0;
      await beforeQueueing();
      if (this.folder) await spill.relieve();
      return (await this.scripts.run<{ queued: number }>('retry', { failures: failures.map(retryOf) })).queued;
    };
    return whileHeld(this.scripts, 'failures', async () => {
      const taken = new Set<string>();
      let queued = 0;
      for await (const batch of this.inRedis()) {
        const failures = batch.filter((failure) => isWanted(failure) && !taken.has(requestName(failure.entry)));
        queued += await queue(failures);
        for (const { entry } of failures) taken.add(requestName(entry));
      }
      for await (const failures of this.restored(isWanted)) queued += await queue(failures);
      return queued;
    });
  }

  /** Does work that needs the failures of these URLs in Redis. */
  withInRedis<T>(urls: ReadonlySet<string>, work: () => Promise<T>): Promise<T> {
    if (urls.size === 0) return work();
    return whileHeld(this.scripts, 'failures', async () => {
      for await (const _ of this.restored(({ entry }) => urls.has(entry.url)));
      return work();
    });
  }

  private async *inRedis(): AsyncGenerator<FailedUrl[]> {
    const { redis, keys } = this.scripts;
    for await (const flat of redis.hscanStream(keys.failed, { count: 500 })) {
      yield flat.filter((_: string, at: number) => at % 2 === 1).map(decodeFailure);
    }
  }

  /** Moves the wanted ones from their files back to Redis, and gives them a batch at a time. */
  private async *restored(isWanted: FailureTest): AsyncGenerator<FailedUrl[]> {
    const { files } = this;
    for (const run of await files.runsIn(this.scripts.keys.failedRuns)) {
      const lines = (await files.read(run)).map((line) => ({ ...line, failure: decodeFailure(line.text) }));
      const wanted = new Set(lines.filter(({ failure }) => isWanted(failure)));
      if (wanted.size === 0) continue;
      const failures = [...wanted].map(({ text, failure }) => ({ name: requestName(failure.entry), failure: text }));
      const kept = lines.filter((line) => !wanted.has(line));
      await files.shorten({ list: 'failedRuns' }, run, kept, { operation: 'restore', failures });
      yield [...wanted].map(({ failure }) => failure);
    }
  }
}
