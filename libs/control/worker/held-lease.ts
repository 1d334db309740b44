import { sleep } from '../../base/index.ts';
import { LEASE_MS } from '../../frontier/index.ts';
import type { LeaseHandle } from '../../pipeline/index.ts';
import type { Place } from './gate.ts';
import type { Load } from './load.ts';

/** The worker gives a lease up this long before Redis would, so that the two never disagree. */
const MARGIN_MS = 1000;

/** What a turn can leave to others while it rests. */
export interface Room {
  readonly place: Place;
  /** Ends the turn's job, so that the process is given another. */
  readonly endJob: () => void;
}

/** A lease in a worker's hands. Its time counts from when the request for it was sent. */
export class HeldLease implements LeaseHandle {
  private readonly endController = new AbortController();
  private readonly lossController = new AbortController();
  private readonly load: Load;
  private readonly room: Room | undefined;
  private isKept = false;
  private validUntil: number;
  private bytes = 0;
  readonly turnMs: number;
  readonly ending: AbortSignal = this.endController.signal;
  readonly lost: AbortSignal = this.lossController.signal;

  constructor(load: Load, askedAt: number, room?: Room) {
    this.load = load;
    this.room = room;
    this.validUntil = askedAt + LEASE_MS - MARGIN_MS;
    this.turnMs = load.turnMs;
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
    if (!this.room) return this.load.turns >= this.load.concurrency;
    return !this.isKept && !this.load.canKeepTurn;
  }

  async rest(ms: number): Promise<void> {
    const { room, load, ending } = this;
    if (!room) return sleep(ms, ending);
    if (!this.isKept) load.keptTurns++;
    this.isKept = true;
    room.place.leave();
    room.endJob();
    await sleep(ms, ending);
    if (!ending.aborted) await room.place.take();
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
    if (this.isKept) this.load.keptTurns--;
    this.load.endTurn(this.bytes);
  }
}
