import type { Change, Versions } from '../../recrawl/index.ts';
import type { WebhookProgress } from './state.ts';

/** Changes that are in hand at once. The others wait in the list of changes, which is on disk. */
const WINDOW = 1000;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 600_000;

interface Delivery {
  readonly change: Change;
  failures: number;
  /** By `performance.now()`. */
  dueAt: number;
}

export const retryWaitMs = (failures: number, mostMs: number): number =>
  Math.min(mostMs, FIRST_RETRY_MS * 2 ** (failures - 1));

/** The changes that the webhook has not taken yet. One that it refuses holds up only the later ones of its URL. */
export class Outbox {
  /** In the order of their cursors. */
  private readonly deliveries = new Map<number, Delivery>();
  private readonly versions: Pick<Versions, 'changes' | 'countChanges'>;
  private cursor: number;
  private delivered: number;

  constructor(versions: Outbox['versions'], { cursor, unsent, delivered }: WebhookProgress) {
    this.versions = versions;
    this.cursor = cursor;
    this.delivered = delivered;
    for (const each of unsent) this.take(versions.changes({ after: each - 1, before: each + 1, limit: 1 }));
  }

  /** Takes in new changes, as far as there is room. */
  refill(): void {
    const changes = this.versions.changes({ after: this.cursor, limit: WINDOW - this.deliveries.size });
    this.take(changes);
    this.cursor = changes.at(-1)?.cursor ?? this.cursor;
  }

  /** Each is the oldest of its URL. Those that have failed least come first. */
  due(now: number, limit: number): Change[] {
    const oldest = new Map<string, Delivery>();
    for (const delivery of this.deliveries.values()) {
      if (!oldest.has(delivery.change.url)) oldest.set(delivery.change.url, delivery);
    }
    const due = [...oldest.values()].filter(({ dueAt }) => dueAt <= now).sort((a, b) => a.failures - b.failures);
    return due.slice(0, limit).map(({ change }) => change);
  }

  noteDelivered({ cursor }: Change): void {
    this.deliveries.delete(cursor);
    this.delivered++;
  }

  noteFailed({ cursor }: Change, now: number): void {
    const delivery = this.deliveries.get(cursor);
    if (delivery) delivery.dueAt = now + retryWaitMs(++delivery.failures, MAX_RETRY_MS);
  }

  makeAllDue(): void {
    for (const delivery of this.deliveries.values()) delivery.dueAt = 0;
  }

  get hasFailures(): boolean {
    return [...this.deliveries.values()].some(({ failures }) => failures > 0);
  }

  get waiting(): number {
    return this.deliveries.size + this.versions.countChanges(this.cursor);
  }

  /** When the oldest change in hand was found. */
  get oldestAt(): string | null {
    const [oldest] = this.deliveries.values();
    return oldest?.change.at ?? null;
  }

  get progress(): WebhookProgress {
    return { cursor: this.cursor, unsent: [...this.deliveries.keys()], delivered: this.delivered };
  }

  private take(changes: readonly Change[]): void {
    for (const change of changes) this.deliveries.set(change.cursor, { change, failures: 0, dueAt: 0 });
  }
}
