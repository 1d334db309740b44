import { AUTO_DELAY, type Settings } from '../config/index.ts';
import type { Lease } from './index.ts';

/** A slot's clock during one turn. It starts from Redis's clock and is handed back as a span, never as a local time. */
export class Pacer {
  gapMs: number;
  private readyAt: number;
  private readonly delay: Settings['delay'];
  private readonly crawlDelayMs: number;

  constructor({ waitMs, gapMs, crawlDelayMs }: Lease, delay: Settings['delay']) {
    this.readyAt = performance.now() + waitMs;
    this.gapMs = gapMs;
    this.crawlDelayMs = crawlDelayMs;
    this.delay = delay;
  }

  get restMs(): number {
    return Math.max(0, Math.ceil(this.readyAt - performance.now()));
  }

  /** Starts the gap after a request that took `ms`. A fast error never shortens it. */
  noteRequest(ms: number, wentWell: boolean): void {
    const auto = Math.min(Math.max(2 * ms, AUTO_DELAY.least, wentWell ? 0 : this.gapMs), AUTO_DELAY.most);
    this.gapMs = Math.max(this.delay === 'auto' ? auto : this.delay, this.crawlDelayMs);
    this.readyAt = performance.now() + this.gapMs;
  }
}
