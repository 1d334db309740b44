// Home decides on a crawl's state and options, and the other partitions follow. Any process may bring them in line.
import { HostQueue } from './host-queue.ts';
import type { Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';

/** What the other partitions take over from home. */
interface Lead {
  readonly state: string | null | undefined;
  readonly revision: number;
  readonly isReady: boolean;
  readonly isTimeUp: boolean;
  /** Stands for all of the above. */
  readonly stamp: string;
}

const LEAD_FIELDS = ['state', 'revision', 'ready', 'elapsedMs', 'maxTimeMs'];

function leadOf([state, revision, ready, elapsedMs, maxTimeMs]: readonly (string | null)[]): Lead {
  const isTimeUp = Boolean(maxTimeMs) && Number(elapsedMs) >= Number(maxTimeMs);
  const lead = { state, revision: Number(revision), isReady: Boolean(ready), isTimeUp };
  return { ...lead, stamp: Object.values(lead).join(' ') };
}

/** The stamp that a partition has once it is in line. */
export const leadingStamp = async (home: Scripts): Promise<string> =>
  leadOf(await home.ask((redis) => redis.hmget(home.keys.crawl, ...LEAD_FIELDS))).stamp;

/** The URLs of a host that is blocked have nothing to wait for. */
export async function endDeferrals(scripts: Scripts, newlyBlocked: readonly string[] = []): Promise<void> {
  for (const host of newlyBlocked) await new HostQueue(scripts, host).endDeferrals();
}

export async function follow({ home }: Partitions, scripts: Scripts): Promise<void> {
  for (;;) {
    const replaces = (await scripts.ask((redis) => redis.hget(scripts.keys.crawl, 'follows'))) ?? '';
    const [terms, ...fields] = await home.ask((redis) => redis.hmget(home.keys.crawl, 'terms', ...LEAD_FIELDS));
    const lead = leadOf(fields);
    if (lead.stamp === replaces || !lead.state) return;
    const args = { ...lead, replaces, terms: terms ?? undefined };
    const reply = await scripts.run<{ isOvertaken?: true; newlyBlocked?: string[] }>('follow', args);
    await endDeferrals(scripts, reply.newlyBlocked);
    if (!reply.isOvertaken) return;
  }
}
