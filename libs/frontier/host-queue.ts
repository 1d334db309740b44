// A host's queue, for what takes a scan and so cannot be in a script. lua/parts/queue.lua has the rest.
import type { QueueEntry } from '../model/index.ts';
import { decodeEntry } from './entry.ts';
import type { Scripts } from './scripts.ts';

const PAGE = 2000;

type EntryTest = (entry: QueueEntry) => boolean;

export class HostQueue {
  private readonly scripts: Scripts;
  private readonly host: string;

  constructor(scripts: Scripts, host: string) {
    this.scripts = scripts;
    this.host = host;
  }

  /** How many URLs could be taken now. */
  async size(): Promise<number> {
    const sizes = await Promise.all(this.lanes().map((lane) => this.scripts.redis.llen(lane)));
    return sizes.reduce((sum, size) => sum + size);
  }

  /** An entry that could be taken now, and how many come before it in its lane. */
  async findQueued(isWanted: EntryTest): Promise<{ entry: QueueEntry; ahead: number } | undefined> {
    const found = await Promise.all(this.lanes().map((lane) => this.findInLane(lane, isWanted)));
    return found.find(Boolean);
  }

  private lanes(): string[] {
    const { queue, renderQueue } = this.scripts.keys;
    return [queue + this.host, renderQueue + this.host];
  }

  /** It reads from the back, as the head moves. */
  private async findInLane(
    lane: string,
    isWanted: EntryTest,
  ): Promise<{ entry: QueueEntry; ahead: number } | undefined> {
    const { redis } = this.scripts;
    for (let start = -PAGE; ; start -= PAGE) {
      const [lines, size] = await Promise.all([redis.lrange(lane, start, start + PAGE - 1), redis.llen(lane)]);
      const entries = lines.map(decodeEntry);
      const entry = entries.find(isWanted);
      if (entry) return { entry, ahead: Math.max(0, size + start) + entries.indexOf(entry) };
      if (lines.length < PAGE) return undefined;
    }
  }

  /** An entry whose time has not come, and when it will by Redis's clock. */
  async findDeferred(isWanted: EntryTest): Promise<{ entry: QueueEntry; until: number } | undefined> {
    for await (const { member, until } of this.deferred()) {
      const entry = decodeEntry(member.slice(this.host.length + 1));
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
    for await (const flat of redis.zscanStream(keys.later, { match, count: PAGE })) {
      for (let at = 0; at < flat.length; at += 2) yield { member: flat[at], until: Number(flat[at + 1]) };
    }
  }
}
