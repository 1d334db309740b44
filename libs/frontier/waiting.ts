// All that waits in a crawl, over every host. On a running crawl, an entry that moves meanwhile may be missed.
import pLimit from 'p-limit';
import type { QueueEntry } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { decodeEntry, decodeHostLine, splitHostLine } from './entry.ts';
import { type BandList, entryIn, HostQueue, QUEUE_PAGE } from './host-queue.ts';
import type { Scripts } from './scripts.ts';
import { changesAnything, prepareChange, type Sieve, type Verdicts, verdictsOn } from './sieve.ts';
import { Backlog } from './spill/backlog.ts';
import { SpillFiles } from './spill/files.ts';
import { whileHeld } from './spill/hold.ts';
import { isRun, type Run } from './spill/run.ts';
import { sampleOfRuns } from './spill/sample.ts';
import { siftRuns } from './spill/sift.ts';
import { Spill } from './spill/spill.ts';

const HOSTS_AT_ONCE = 32;
/** A sample of a list is taken at so many places, evenly spread. */
const SAMPLE_PLACES = 100;

/** An entry of a sample, and how many it stands for. */
export interface SampledEntry {
  readonly entry: QueueEntry;
  readonly weight: number;
}

const verdictsOnList = (sieve: Sieve, lines: readonly string[], list: BandList): Verdicts =>
  verdictsOn(
    sieve,
    lines.filter((line) => !isRun(line)),
    (line) => entryIn(list, line),
    list.band,
  );

const namesIn = (flat: readonly string[]): string[] => flat.filter((_, at) => at % 2 === 0);

export class Waiting {
  private readonly scripts: Scripts;
  private readonly folder: CrawlFolder | undefined;
  private readonly files: SpillFiles;

  /** The folder is needed for what is spilled. */
  constructor(scripts: Scripts, folder?: CrawlFolder) {
    this.scripts = scripts;
    this.folder = folder;
    this.files = new SpillFiles(scripts, folder);
  }

  /** Whether a URL that the page log lists as refused has ever been queued all the same. */
  async hasOverruledRefusals(): Promise<boolean> {
    return (await this.scripts.redis.hexists(this.scripts.keys.crawl, 'overruled')) === 1;
  }

  /** Every entry that is queued, in the backlog or waits for a retry, in batches. */
  async *entries(): AsyncGenerator<QueueEntry[]> {
    yield* new Backlog(this.files).entries();
    for await (const queues of this.queues()) {
      const lists = await Promise.all(queues.map((queue) => queue.lists()));
      for (const [at, queue] of queues.entries()) {
        for (const list of lists[at] ?? []) for await (const { entries } of queue.batches(list)) yield entries;
      }
    }
    for await (const deferrals of this.deferrals()) yield deferrals.map(({ line }) => decodeEntry(line));
  }

  /** About `share` of a host's queued entries, from all over its queue. */
  async sample(host: string, share: number): Promise<SampledEntry[]> {
    const sampled: SampledEntry[] = [];
    for (const list of await new HostQueue(this.scripts, host).lists()) {
      const add = (lines: readonly string[], total: number): void => {
        for (const line of lines) sampled.push({ entry: entryIn(list, line), weight: total / lines.length });
      };
      add(await this.sampleOfList(list, share), list.size - list.spilled);
      if (list.runs > 0)
        add(await sampleOfRuns(this.files, await this.files.runsIn(list.key, list.runs), share), list.spilled);
    }
    return sampled;
  }

  /** Up to `most` of the entries that wait for a retry, chosen at random. */
  async sampleRetries(most: number): Promise<SampledEntry[]> {
    const { redis, keys } = this.scripts;
    const [size, members] = await Promise.all([redis.zcard(keys.later), redis.zrandmember(keys.later, most)]);
    return members.map((member) => ({ entry: decodeHostLine(member), weight: size / members.length }));
  }

  /** Drops the entries that the sieve refuses, and moves the others to their bands. Doing it twice changes nothing. */
  sift(sieve: Sieve): Promise<void> {
    return whileHeld(this.scripts, 'queues', async () => {
      // Entries move only from the backlog to the queues, and from runs to Redis, so none is missed in this order.
      if (await this.siftBacklog(sieve)) await this.siftQueues(sieve);
    });
  }

  private async siftBacklog(sieve: Sieve): Promise<boolean> {
    const { redis, keys } = this.scripts;
    if (!(await redis.exists(keys.backlog))) return true;
    await new Spill(this.scripts, this.folder).flushBacklog();
    const runs = (): Promise<Run[]> => this.files.runsIn(keys.backlog);
    return siftRuns(this.files, { place: { list: 'backlog' }, runs, decode: decodeHostLine }, sieve);
  }

  private async siftQueues(sieve: Sieve): Promise<void> {
    const limit = pLimit(HOSTS_AT_ONCE);
    for await (const queues of this.queues()) await limit.map(queues, (queue) => this.siftQueue(queue, sieve));
    for await (const deferrals of this.deferrals()) {
      await limit.map(deferrals, async ({ host, line }) => {
        const verdicts = verdictsOn(sieve, [line], decodeEntry);
        if (verdicts.dropped.length > 0) await this.apply(sieve, verdicts, { host });
      });
    }
  }

  private async sampleOfList({ key, length: size }: BandList, share: number): Promise<string[]> {
    const wanted = Math.ceil(size * share);
    const places = wanted >= size ? 1 : Math.min(SAMPLE_PLACES, wanted);
    const length = Math.ceil(wanted / places);
    const starts = Array.from({ length: places }, (_, at) => Math.floor((at * size) / places));
    const parts = await Promise.all(starts.map((start) => this.scripts.redis.lrange(key, start, start + length - 1)));
    return parts.flat().filter((line) => !isRun(line));
  }

  private async siftQueue(queue: HostQueue, sieve: Sieve): Promise<void> {
    for (const listed of await queue.lists()) {
      const { lane, band } = listed;
      // A band's key changes when it comes to the front or leaves it.
      const find = async (): Promise<BandList | undefined> =>
        (await queue.lists()).find((list) => list.lane === lane && list.band === band);
      const runs = async (): Promise<Run[]> => {
        const found = await find();
        return found ? this.files.runsIn(found.key, found.runs) : [];
      };
      const spilled = {
        place: { host: queue.host, lane, band },
        runs,
        decode: (line: string) => entryIn(listed, line),
      };
      if (listed.runs > 0 && !(await siftRuns(this.files, spilled, sieve))) return;
      let list = await find();
      if (!list || !(await this.needsSifting(queue, list, sieve))) continue;
      for (let left = list.length; list && left > 0; left -= QUEUE_PAGE, list = await find()) {
        const lines = await this.scripts.redis.lrange(list.key, -Math.min(left, QUEUE_PAGE), -1);
        const place = { host: queue.host, page: { lane, band, first: lines[0] ?? '' } };
        if (!(await this.apply(sieve, verdictsOnList(sieve, lines, list), place))) return;
      }
    }
  }

  private async needsSifting(queue: HostQueue, list: BandList, sieve: Sieve): Promise<boolean> {
    for await (const { lines } of queue.pages(list)) {
      if (changesAnything(verdictsOnList(sieve, lines, list))) return true;
    }
    return false;
  }

  /** False if the sieve no longer holds. */
  private async apply(sieve: Sieve, verdicts: Verdicts, place: object): Promise<boolean> {
    if (!(await prepareChange(sieve, verdicts))) return false;
    await this.scripts.run('sift', { ...place, changes: verdicts.changes });
    return true;
  }

  private async *queues(): AsyncGenerator<HostQueue[]> {
    const { redis, keys } = this.scripts;
    for await (const flat of redis.zscanStream(keys.hosts, { count: 500 })) {
      yield namesIn(flat).map((host) => new HostQueue(this.scripts, host, this.folder));
    }
  }

  private async *deferrals(): AsyncGenerator<ReturnType<typeof splitHostLine>[]> {
    const { redis, keys } = this.scripts;
    for await (const flat of redis.zscanStream(keys.later, { count: QUEUE_PAGE }))
      yield namesIn(flat).map(splitHostLine);
  }
}
