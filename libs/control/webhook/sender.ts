import { hash } from 'node:crypto';
import { messageOf, sleep, unlessAborted } from '../../base/index.ts';
import type { WebhookStatus } from '../../frontier/index.ts';
import type { Change } from '../../recrawl/index.ts';
import type { ChangeReader } from '../changes/index.ts';
import type { DeliveryFailure, WebhookEndpoint, WebhookMessage } from './endpoint.ts';
import { type Outbox, retryWaitMs } from './outbox.ts';
import { writeProgress } from './state.ts';

const AT_ONCE = 8;
const IDLE_MS = 200;
const FAULT_MS = 1000;
/** While nothing gets through, the receiver sees one round of tries in this time. */
const MAX_PAUSE_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
/** At a crawl's end, sending goes on until this many rounds in a row have delivered nothing. */
const LAST_ROUNDS = 4;

export interface SenderParts {
  readonly reader: ChangeReader;
  readonly outbox: Outbox;
  readonly endpoint: Pick<WebhookEndpoint, 'send'>;
  /** Called whenever the status changes. */
  onStatus(status: WebhookStatus): Promise<void>;
  warn(message: string): void;
}

/** Sends each change until the receiver has taken it. What was sent is stored after each round, so a kill only repeats. */
export class WebhookSender {
  private readonly parts: SenderParts;
  private readonly halt: AbortSignal;
  private failedRounds = 0;
  private pausedUntil = 0;
  private trouble: string | null = null;
  private stored: string;
  private reported = '';

  /** `halt` also cuts off the requests in flight. */
  constructor(parts: SenderParts, halt: AbortSignal) {
    this.parts = parts;
    this.halt = halt;
    this.stored = JSON.stringify(parts.outbox.progress);
  }

  /** Until the signal fires. It never rejects: a fault here must not end the crawl. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const hasTried = await this.round().catch((error: unknown) => this.noteFault(error));
      if (!hasTried) await sleep(IDLE_MS, signal);
    }
  }

  /** Sends what is left, and waits out no long pause. It gives up when the receiver seems to be away. */
  async drain(): Promise<void> {
    const { halt, parts } = this;
    this.failedRounds = 0;
    while (!halt.aborted) {
      this.pausedUntil = 0;
      parts.outbox.makeAllDue();
      const hasTried = await this.round().catch((error: unknown) => this.noteFault(error));
      const pauseMs = this.pausedUntil - performance.now();
      if (!hasTried || this.failedRounds >= LAST_ROUNDS || pauseMs > MAX_PAUSE_MS) return;
      await sleep(Math.max(0, pauseMs), halt);
    }
  }

  /** The folder or Redis has failed, and not the receiver. */
  private async noteFault(error: unknown): Promise<false> {
    this.parts.warn(`The webhook's progress cannot be read or stored: ${messageOf(error)}`);
    await sleep(FAULT_MS, this.halt);
    return false;
  }

  /** True if anything was tried. */
  private async round(): Promise<boolean> {
    const { outbox } = this.parts;
    outbox.refill();
    const now = performance.now();
    const changes = now < this.pausedUntil ? [] : outbox.due(now, AT_ONCE);
    const results = await Promise.all(changes.map((change) => this.deliver(change)));
    const failures = results.filter((failure) => failure !== undefined);
    if (failures.length < changes.length) this.failedRounds = 0;
    if (failures.length > 0 && !this.halt.aborted) this.pause(failures, failures.length < changes.length);
    if (!outbox.hasFailures) this.trouble = null;
    await this.record();
    return changes.length > 0;
  }

  private async deliver(change: Change): Promise<DeliveryFailure | undefined> {
    const { outbox, endpoint } = this.parts;
    const failure = await this.messageFor(change)
      .then((message) => endpoint.send(message, this.halt))
      .catch((error: unknown) => ({ trouble: messageOf(error) }));
    if (failure) outbox.noteFailed(change, performance.now());
    else outbox.noteDelivered(change);
    return failure;
  }

  /** The id does not rest on the cursor, which is new when the list of changes is built anew. */
  private async messageFor(change: Change): Promise<WebhookMessage> {
    const { folder } = this.parts.reader;
    const { key, leasedAt } = change.after;
    return {
      id: `msg_${hash('sha256', `${folder.id} ${key} ${leasedAt}`).slice(0, 32)}`,
      body: JSON.stringify({ crawl: folder.name, ...(await this.parts.reader.report(change)) }),
    };
  }

  /** A receiver that takes some changes is left alone only for as long as it asks. */
  private pause(failures: readonly DeliveryFailure[], tookSome: boolean): void {
    const askedMs = Math.min(MAX_RETRY_AFTER_MS, Math.max(...failures.map(({ retryAfterMs = 0 }) => retryAfterMs)));
    const ownMs = tookSome ? 0 : retryWaitMs(++this.failedRounds, MAX_PAUSE_MS);
    this.pausedUntil = performance.now() + Math.max(askedMs, ownMs);
    this.trouble = failures.at(-1)?.trouble ?? null;
  }

  private async record(): Promise<void> {
    const { outbox, reader, onStatus } = this.parts;
    const { progress, waiting, oldestAt } = outbox;
    if (JSON.stringify(progress) !== this.stored) await writeProgress(reader.folder, progress);
    this.stored = JSON.stringify(progress);
    const status = { delivered: progress.delivered, waiting, oldestAt, trouble: this.trouble };
    // Redis may be away, and a stop must not wait for it.
    if (JSON.stringify(status) !== this.reported) await unlessAborted(this.halt, onStatus(status));
    this.reported = JSON.stringify(status);
  }
}
