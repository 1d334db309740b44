// A host's queue, for what takes a scan and so cannot be in a script. lua/parts/queue.lua has the rest.
import { BANDS, type QueueEntry } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { decodeEntry, decodeHostLine, NORMAL_BAND, withBandMark } from './entry.ts';
import type { Scripts } from './scripts.ts';
import { SpillFiles } from './spill/files.ts';
import { isRun, parseRun } from './spill/run.ts';

export const QUEUE_PAGE = 2000;

type EntryTest = (entry: QueueEntry) => boolean;

/** One band of one lane, as it stood a moment ago. */
export interface BandList {
  readonly lane: 'render' | undefined;
  readonly band: number;
  readonly key: string;
  /** Its entries, spilled or not. */
  readonly size: number;
  /** Its lines in Redis, of which `runs` stand for `spilled` entries. */
  readonly length: number;
  readonly runs: number;
  readonly spilled: number;
}

export const entryIn = ({ band }: BandList, line: string): QueueEntry => decodeEntry(withBandMark(line, band));

export class HostQueue {
  readonly host: string;
  private readonly scripts: Scripts;
  private readonly files: SpillFiles;

  constructor(scripts: Scripts, host: string, folder?: CrawlFolder) {
    this.files = new SpillFiles(scripts, folder);
    this.scripts = scripts;
    this.host = host;
  }

  /** How many URLs could be taken now. */
  async size(): Promise<number> {
    return (await this.lists()).reduce((sum, { size }) => sum + size, 0);
  }

  /** The lists that hold entries, each lane's in the order in which they are taken. */
  async lists(): Promise<BandList[]> {
    const { host } = this;
    const { redis, keys } = this.scripts;
    const state = await redis.hgetall(keys.host + host);
    const fronts = [state.band, state['band:render']];
    const places = ([undefined, 'render'] as const).flatMap((lane, at) => {
      const front = Number(fronts[at] ?? NORMAL_BAND);
      const sides = fronts[at] ? [...BANDS.keys()].slice(front + 1) : [];
      return [
        { lane, band: front, key: (lane ? keys.renderQueue : keys.queue) + host },
        ...sides.map((band) => ({ lane, band, key: `${keys.band}${lane ?? 'plain'}:${band}:${host}` })),
      ];
    });
    const lists = await Promise.all(
      places.map(async (place) => {
        const name = `${place.lane ?? 'plain'}:${place.band}`;
        const runs = Number(state[`runs:${name}`] ?? 0);
        const spilled = Number(state[`spilled:${name}`] ?? 0);
        const length = await redis.llen(place.key);
        return { ...place, length, runs, spilled, size: length - runs + spilled };
      }),
    );
    return lists.filter(({ length }) => length > 0);
  }

  /** A list's lines in Redis, a page at a time. It reads from the back, as the head moves. */
  async *pages({ key }: BandList): AsyncGenerator<{ lines: string[]; ahead: number }> {
    const { redis } = this.scripts;
    for (let start = -QUEUE_PAGE; ; start -= QUEUE_PAGE) {
      const [lines, size] = await Promise.all([redis.lrange(key, start, start + QUEUE_PAGE - 1), redis.llen(key)]);
      yield { lines, ahead: Math.max(0, size + start) };
      if (lines.length < QUEUE_PAGE) return;
    }
  }

  /** A list's entries, spilled or not, in batches. */
  async *batches(list: BandList): AsyncGenerator<{ entries: QueueEntry[]; ahead: number }> {
    // How many more entries than lines there are in the part of the list that is still to be read.
    let surplus = list.spilled - list.runs;
    for await (const page of this.pages(list)) {
      for (const run of page.lines.filter(isRun)) surplus -= parseRun(run).size - 1;
      let ahead = page.ahead + Math.max(0, surplus);
      for await (const lines of this.files.expand(page.lines)) {
        yield { entries: lines.map((line) => entryIn(list, line)), ahead };
        ahead += lines.length;
      }
    }
  }

  /** An entry that could be taken now, and how many come before it in its lane. */
  async findQueued(isWanted: EntryTest): Promise<{ entry: QueueEntry; ahead: number } | undefined> {
    const lists = await this.lists();
    for (const list of lists) {
      const earlier = lists.filter(({ lane, band }) => lane === list.lane && band < list.band);
      for await (const { entries, ahead } of this.batches(list)) {
        const entry = entries.find(isWanted);
        if (entry)
          return { entry, ahead: earlier.reduce((sum, { size }) => sum + size, ahead + entries.indexOf(entry)) };
      }
    }
    return undefined;
  }

  /** An entry whose time has not come, and when it will by Redis's clock. */
  async findDeferred(isWanted: EntryTest): Promise<{ entry: QueueEntry; until: number } | undefined> {
    for await (const { member, until } of this.deferred()) {
      const entry = decodeHostLine(member);
      if (isWanted(entry)) return { entry, until };
    }
    return undefined;
  }

  /** The next sweep queues every entry that waits for its time. */
  async endDeferrals(): Promise<void> {
    const { redis, keys } = this.scripts;
    for await (const { member } of this.deferred()) await redis.zadd(keys.later, 'XX', 0, member);
  }

  private async *deferred(): AsyncGenerator<{ member: string; until: number }> {
    const { redis, keys } = this.scripts;
    const match = `${this.host.replace(/[[\]*?\\]/g, '\\$&')}\t*`;
    for await (const flat of redis.zscanStream(keys.later, { match, count: QUEUE_PAGE })) {
      for (let at = 0; at < flat.length; at += 2) yield { member: flat[at], until: Number(flat[at + 1]) };
    }
  }
}
