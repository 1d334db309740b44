// The short texts that have lately taken the place of pages, so that every worker can tell when a host gives one for many.
import { hash } from 'node:crypto';
import { hostOf } from '../model/index.ts';
import type { Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';

const MAX_KEPT = 1000;
/** Pages that came to the same text further apart than this did so each for its own reason. */
const TOGETHER_MS = 24 * 3600 * 1000;

const shortHash = (text: string): string => hash('sha256', text, 'base64url').slice(0, 12);

export class Replacements {
  private readonly home: Scripts;

  constructor({ home }: Partitions) {
    this.home = home;
  }

  /**
   * Notes that `text` has replaced `earlier` at `url`, and counts the texts of its host that it replaced at about the
   * same time. Copies of one page count once, since they change together.
   */
  note(url: string, earlier: string, text: string, at: number): Promise<number> {
    const key = this.home.keys.replacements;
    const group = shortHash(`${hostOf(url)} ${text}`);
    const member = group + shortHash(earlier);
    return this.home.ask(async (redis) => {
      await redis.zadd(key, 'NX', at, member);
      const since = Number((await redis.zscore(key, member)) ?? at);
      const near = await redis.zrangebyscore(key, since - TOGETHER_MS, since + TOGETHER_MS);
      await redis.zremrangebyrank(key, 0, -MAX_KEPT - 1);
      return near.filter((other) => other.startsWith(group)).length;
    });
  }
}
