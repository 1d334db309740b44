// What a crawl has learned of traps. lua/parts/traps.lua changes it, and has the limits.

import { fingerprint, hostOf, keyOf, type QueueEntry, type TrapEvidence, type TrapLessons } from '../model/index.ts';
import { encodeEntry } from './entry.ts';
import type { Partitions } from './partitions.ts';
import { passOn } from './pass-on.ts';

/** A URL that was skipped, and the group whose verdict did that. */
export interface TrappedUrl {
  readonly entry: QueueEntry;
  readonly group: string;
}

/** Once freed, a URL is never skipped again. */
const heldFormOf = (entry: QueueEntry): object => ({
  marker: fingerprint(`freed:${keyOf(entry)}`),
  seed: entry.seed,
  entry: encodeEntry({ ...entry, strikes: 0, standing: 'trusted' }),
});

export const encodeLessons = ({ changes, marks }: TrapLessons): object => ({
  marks,
  changes: changes.map((change) => ({ ...change, held: change.held.map(heldFormOf) })),
});

export const decodeEvidence = (stored: Readonly<Record<string, string>>): Map<string, TrapEvidence> =>
  new Map(Object.entries(stored).map(([group, json]) => [group, JSON.parse(json)]));

export class TrapStore {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  async hasMarks(host: string, marks: readonly string[]): Promise<boolean[]> {
    const scripts = this.partitions.ofHost(host);
    const { keys } = scripts;
    const [newer, older] = await scripts.ask((redis) =>
      Promise.all([redis.smismember(keys.marks, [...marks]), redis.smismember(keys.oldMarks, [...marks])]),
    );
    return marks.map((_, at) => newer[at] === 1 || older[at] === 1);
  }

  /** The evidence of the hosts that have most URLs skipped. */
  async mostTrapped(limit: number): Promise<{ host: string; groups: Map<string, TrapEvidence> }[]> {
    const hosts = await this.partitions.highest('trapped', limit);
    return Promise.all(
      hosts.map(async (host) => {
        const { redis, keys } = this.partitions.ofHost(host);
        return { host, groups: decodeEvidence(await redis.hgetall(keys.traps + host)) };
      }),
    );
  }

  async overrule(trapped: readonly TrappedUrl[]): Promise<void> {
    const urls = trapped.map(({ entry, group }) => ({ ...heldFormOf(entry), host: hostOf(entry.url), group }));
    for (const [scripts, own] of this.partitions.group(urls, ({ host }) => host)) {
      await scripts.run('overrule', { urls: own });
      await passOn(this.partitions, [scripts]);
    }
  }
}
