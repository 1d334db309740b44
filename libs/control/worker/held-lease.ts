import { sleep } from '../../base/index.ts';
import { LEASE_MS, type WakeUp } from '../../frontier/index.ts';
import type { LeaseHandle } from '../../pipeline/index.ts';
import type { Load } from './load.ts';
import type { Stay } from './stay.ts';

/** The worker gives a lease up this long before Redis would, so that the two never disagree. */
const MARGIN_MS = 1000;

/** A lease in a worker's hands. Its time counts from when the request for it was sent. */
export class HeldLease implements LeaseHandle {
  private readonly endController = new AbortController();
  private readonly lossController = new AbortController();
  private readonly load: Load;
  private readonly stay: Stay | undefined;
  private validUntil: number;
  private bytes = 0;
  /** The slot's next turn, if this process is to take it. No job is made for that. */
  next: WakeUp | undefined;
  readonly turnMs: number;
  readonly ending: AbortSignal = this.endController.signal;
  readonly lost: AbortSignal = this.lossController.signal;

  constructor(load: Load, askedAt: number, stay?: Stay) {
    this.load = load;
    this.stay = stay;
    this.validUntil = askedAt + LEASE_MS - MARGIN_MS;
    this.turnMs = load.drawTurnMs();
    load.beginTurn();
  }

  renew(askedAt: number): void {
    if (this.isValid()) this.validUntil = Math.max(this.validUntil, askedAt + LEASE_MS - MARGIN_MS);
  }

  /** How long ago it was leased or renewed. */
  get ageMs(): number {
    return performance.now() - (this.validUntil - LEASE_MS + MARGIN_MS);
  }

  isValid(): boolean {
    if (performance.now() > this.validUntil) this.lose();
    return !this.lost.aborted;
  }

  isCrowded(): boolean {
    return this.stay ? !this.stay.mayRest : this.load.turns >= this.load.concurrency;
  }

  rest(ms: number): Promise<void> {
    return this.stay?.rest(ms, this.ending) ?? sleep(ms, this.ending);
  }

  takesNext(wakeUp: WakeUp, waitMs: number): boolean {
    if (!this.ending.aborted && this.stay?.goesOn(waitMs)) this.next = wakeUp;
    return this.next !== undefined;
  }

  retain(bytes: number): boolean {
    this.bytes += bytes;
    this.load.bytes += bytes;
    return this.load.hasRoom;
  }

  end(): void {
    this.endController.abort();
  }

  lose(): void {
    this.endController.abort();
    this.lossController.abort();
  }

  release(): void {
    this.load.endTurn(this.bytes);
  }
}
