// All that waits in a crawl, over every host. On a running crawl, an entry that moves meanwhile may be missed.
import pLimit from 'p-limit';
import { bandNumberOf, keyOf, type QueueEntry, type Refusal } from '../model/index.ts';
import { decodeEntry } from './entry.ts';
import { type BandList, entryIn, HostQueue, QUEUE_PAGE } from './host-queue.ts';
import { isBudgeted } from './links.ts';
import type { Scripts } from './scripts.ts';

const HOSTS_AT_ONCE = 32;
/** A sample of a list is taken at so many places, evenly spread. */
const SAMPLE_PLACES = 100;

export interface DroppedEntry {
  readonly entry: QueueEntry;
  readonly refusal: Refusal;
}

/** Decides what becomes of the entries that wait. */
export interface Sieve {
  refusalOf(entry: QueueEntry): Refusal | undefined;
  bandOf(entry: QueueEntry): QueueEntry['band'];
  /** Resolves once their refusals are durable. Only then do they leave the queue. */
  log(dropped: readonly DroppedEntry[]): Promise<void>;
  /** Asked before each change. False ends the sifting. */
  holds(): Promise<boolean>;
}

/** An entry of a sample, and how many it stands for. */
export interface SampledEntry {
  readonly entry: QueueEntry;
  readonly weight: number;
}

/** By line: the arguments of the script `sift`. */
type Changes = Record<string, object>;

function verdictsOn(sieve: Sieve, lines: readonly string[], list?: BandList) {
  const changes: Changes = {};
  const dropped: DroppedEntry[] = [];
  for (const line of lines) {
    const entry = list ? entryIn(list, line) : decodeEntry(line);
    const refusal = sieve.refusalOf(entry);
    if (refusal) {
      dropped.push({ entry, refusal });
      changes[line] = { key: keyOf(entry), reason: refusal.reason, seed: isBudgeted(entry) ? entry.seed : undefined };
    } else if (list) {
      const band = bandNumberOf({ band: sieve.bandOf(entry) });
      if (band !== list.band) changes[line] = { band };
    }
  }
  return { changes, dropped };
}

const namesIn = (flat: readonly string[]): string[] => flat.filter((_, at) => at % 2 === 0);

/** The host and the entry's line that a member of the sorted set `later` holds. */
function deferralOf(member: string): { host: string; line: string } {
  const tab = member.indexOf('\t');
  return { host: member.slice(0, tab), line: member.slice(tab + 1) };
}

export class Waiting {
  private readonly scripts: Scripts;

  constructor(scripts: Scripts) {
    this.scripts = scripts;
  }

  /** Whether a URL that the page log lists as refused has ever been queued all the same. */
  async hasOverruledRefusals(): Promise<boolean> {
    return (await this.scripts.redis.hexists(this.scripts.keys.crawl, 'overruled')) === 1;
  }

  /** Every entry that is queued or waits for a retry, in batches. */
  async *entries(): AsyncGenerator<QueueEntry[]> {
    for await (const queues of this.queues()) {
      const lists = await Promise.all(queues.map((queue) => queue.lists()));
      for (const [at, queue] of queues.entries()) {
        for (const list of lists[at] ?? [])
          for await (const { lines } of queue.pages(list)) yield lines.map(decodeEntry);
      }
    }
    for await (const deferrals of this.deferrals()) yield deferrals.map(({ line }) => decodeEntry(line));
  }

  /** About `share` of a host's queued entries, from all over its queue. */
  async sample(host: string, share: number): Promise<SampledEntry[]> {
    const sampled: SampledEntry[] = [];
    for (const list of await new HostQueue(this.scripts, host).lists()) {
      const lines = await this.sampleOfList(list, share);
      for (const line of lines) sampled.push({ entry: entryIn(list, line), weight: list.size / lines.length });
    }
    return sampled;
  }

  /** Up to `most` of the entries that wait for a retry, chosen at random. */
  async sampleRetries(most: number): Promise<SampledEntry[]> {
    const { redis, keys } = this.scripts;
    const [size, members] = await Promise.all([redis.zcard(keys.later), redis.zrandmember(keys.later, most)]);
    return members.map((member) => ({ entry: decodeEntry(deferralOf(member).line), weight: size / members.length }));
  }

  /** Drops the entries that the sieve refuses, and moves the others to their bands. Doing it twice changes nothing. */
  async sift(sieve: Sieve): Promise<void> {
    const limit = pLimit(HOSTS_AT_ONCE);
    for await (const queues of this.queues()) await limit.map(queues, (queue) => this.siftQueue(queue, sieve));
    for await (const deferrals of this.deferrals()) {
      await limit.map(deferrals, async ({ host, line }) => {
        const verdicts = verdictsOn(sieve, [line]);
        if (verdicts.dropped.length > 0) await this.apply(sieve, verdicts, { host });
      });
    }
  }

  private async sampleOfList({ key, size }: BandList, share: number): Promise<string[]> {
    const wanted = Math.ceil(size * share);
    const places = wanted >= size ? 1 : Math.min(SAMPLE_PLACES, wanted);
    const length = Math.ceil(wanted / places);
    const starts = Array.from({ length: places }, (_, at) => Math.floor((at * size) / places));
    return (await Promise.all(starts.map((start) => this.scripts.redis.lrange(key, start, start + length - 1)))).flat();
  }

  private async siftQueue(queue: HostQueue, sieve: Sieve): Promise<void> {
    for (const { lane, band } of await queue.lists()) {
      // A band's key changes when it comes to the front or leaves it.
      const find = async (): Promise<BandList | undefined> =>
        (await queue.lists()).find((list) => list.lane === lane && list.band === band);
      let list = await find();
      if (!list || !(await this.needsSifting(queue, list, sieve))) continue;
      for (let left = list.size; list && left > 0; left -= QUEUE_PAGE, list = await find()) {
        const lines = await this.scripts.redis.lrange(list.key, -Math.min(left, QUEUE_PAGE), -1);
        const place = { host: queue.host, page: { lane, band, first: lines[0] ?? '' } };
        if (!(await this.apply(sieve, verdictsOn(sieve, lines, list), place))) return;
      }
    }
  }

  private async needsSifting(queue: HostQueue, list: BandList, sieve: Sieve): Promise<boolean> {
    for await (const { lines } of queue.pages(list)) {
      if (Object.keys(verdictsOn(sieve, lines, list).changes).length > 0) return true;
    }
    return false;
  }

  /** False if the sieve no longer holds. */
  private async apply(
    sieve: Sieve,
    { changes, dropped }: ReturnType<typeof verdictsOn>,
    place: object,
  ): Promise<boolean> {
    if (!(await sieve.holds())) return false;
    if (dropped.length > 0) await sieve.log(dropped);
    await this.scripts.run('sift', { ...place, changes });
    return true;
  }

  private async *queues(): AsyncGenerator<HostQueue[]> {
    const { redis, keys } = this.scripts;
    for await (const flat of redis.zscanStream(keys.hosts, { count: 500 })) {
      yield namesIn(flat).map((host) => new HostQueue(this.scripts, host));
    }
  }

  private async *deferrals(): AsyncGenerator<ReturnType<typeof deferralOf>[]> {
    const { redis, keys } = this.scripts;
    for await (const flat of redis.zscanStream(keys.later, { count: QUEUE_PAGE })) yield namesIn(flat).map(deferralOf);
  }
}
