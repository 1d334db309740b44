// --ip-concurrency over several partitions. An address's seats are in one partition and its hosts in any, so they are taken
// in a call of their own. With one partition, the lease takes its seat itself and none of this runs.
import type { WakeUp } from './lease.ts';
import { CLAIM_RENEWAL_MS } from './pace.ts';
import type { Partitions } from './partitions.ts';
import type { Waker, Waking } from './waker.ts';

/** A seat, or else how long the slot may wait to be called before it asks again. */
export interface SeatAnswer {
  readonly address: string;
  readonly isSeated?: true;
  /** Other hosts wait for one. */
  readonly isCrowded?: boolean;
  readonly recheckMs?: number;
}

export class Seats {
  private readonly partitions: Partitions;
  private readonly waker: Waker;
  private readonly held = new Map<string, { readonly address: string; readonly renewal: NodeJS.Timeout }>();

  constructor(partitions: Partitions, waker: Waker) {
    this.partitions = partitions;
    this.waker = waker;
  }

  /** Gives up any other seat of this lease. With a wake-up, its slot joins the crowd if there is none free. */
  async take(token: string, address: string, wakeUp?: WakeUp): Promise<SeatAnswer> {
    if (this.held.get(token)?.address === address) return { address, isSeated: true };
    await this.leave(token);
    const scripts = this.partitions.ofHost(address);
    const slot = wakeUp && `${wakeUp.host} ${wakeUp.slot}`;
    const answer = await scripts.run<Omit<SeatAnswer, 'address'>>('seats', { address, take: token, slot });
    // A seat that cannot be renewed runs out after the lease does.
    const renew = (): unknown => scripts.run('seats', { address, take: token }).catch(() => {});
    if (answer.isSeated) this.held.set(token, { address, renewal: setInterval(renew, 2 * CLAIM_RENEWAL_MS).unref() });
    return { ...answer, address };
  }

  /** Passes the lease's seat, if it has one, to the first slot that waits and can use it. */
  async leave(token: string): Promise<void> {
    const seat = this.held.get(token);
    if (!seat) return;
    this.held.delete(token);
    clearInterval(seat.renewal);
    const { partitions } = this;
    const { address } = seat;
    for (;;) {
      const { next } = await partitions.ofHost(address).run<{ next?: string }>('seats', { address, leave: token });
      if (!next) return;
      const scripts = partitions.ofHost(next.slice(0, next.indexOf(' ')));
      const reply = await scripts.run<Waking>('uncrowd', { slot: next });
      if (reply.wakeUps) return this.waker.wake(scripts, reply);
    }
  }
}
