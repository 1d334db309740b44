import { hostOf } from '../model/index.ts';
import type { Partitions } from './partitions.ts';

export type RobotsAnswer<Stored> =
  | { readonly verdict: 'fresh'; readonly record: Stored; readonly freshMs: number }
  /** The asker must fetch it. `record` is the one that has grown stale. */
  | { readonly verdict: 'claimed'; readonly record: Stored | undefined }
  | { readonly verdict: 'busy' };

interface Freshness {
  readonly freshMs: number;
  /** False for a record of trouble, which a retry or a resume forgets. */
  readonly isLasting: boolean;
  /** Its Crawl-delay differs from the one before. */
  readonly hasNewDelay: boolean;
}

/** The cluster's one copy of what each origin's robots.txt said. */
export class RobotsStore<Stored> {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  async ask(token: string, origin: string): Promise<RobotsAnswer<Stored>> {
    const { partitions } = this;
    const scripts = partitions.ofHost(hostOf(origin));
    const reply = await partitions.runOnClaim<RobotsAnswer<string>>(scripts, 'robots', { token, origin });
    return reply.verdict === 'busy' ? reply : { ...reply, record: reply.record && JSON.parse(reply.record) };
  }

  async keep(token: string, origin: string, record: Stored, freshness: Freshness): Promise<void> {
    const host = hostOf(origin);
    await this.partitions
      .ofHost(host)
      .run('robots', { token, host, origin, record: JSON.stringify(record), ...freshness });
  }
}
