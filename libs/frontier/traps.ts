// What a crawl has learned of traps. lua/parts/traps.lua changes it, and has the limits.
import { fingerprint, hostOf, keyOf, type QueueEntry, type TrapEvidence, type TrapLessons } from '../model/index.ts';
import { encodeEntry } from './entry.ts';
import type { Scripts } from './scripts.ts';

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
  private readonly scripts: Scripts;

  constructor(scripts: Scripts) {
    this.scripts = scripts;
  }

  async hasMarks(marks: readonly string[]): Promise<boolean[]> {
    const { keys } = this.scripts;
    const [newer, older] = await this.scripts.ask((redis) =>
      Promise.all([redis.smismember(keys.marks, [...marks]), redis.smismember(keys.oldMarks, [...marks])]),
    );
    return marks.map((_, at) => newer[at] === 1 || older[at] === 1);
  }

  /** The evidence of the hosts that have most URLs skipped. */
  async mostTrapped(limit: number): Promise<{ host: string; groups: Map<string, TrapEvidence> }[]> {
    const { redis, keys } = this.scripts;
    const hosts = await redis.zrevrange(keys.trapped, 0, limit - 1);
    return Promise.all(
      hosts.map(async (host) => ({ host, groups: decodeEvidence(await redis.hgetall(keys.traps + host)) })),
    );
  }

  async overrule(trapped: readonly TrappedUrl[]): Promise<void> {
    const urls = trapped.map(({ entry, group }) => ({ ...heldFormOf(entry), host: hostOf(entry.url), group }));
    if (urls.length > 0) await this.scripts.run('overrule', { urls });
  }
}
