/** So many requests for one thing make the next a poll, which no page is waited for. */
const REPEATS_BEFORE_POLL = 2;
/** The browser does not report the end of every request, so one that Weft is not answering counts only this long. */
const UNREPORTED_MS = 1000;
const SLOW_MS = 300;
const MAX_REMEMBERED = 5000;

/** What tells one request from another, less the times and random numbers that get a poll past caches. */
export const requestName = (method: string, url: string, body = ''): string =>
  `${method} ${url} ${body}`.replace(/\d{10,}/g, '');

interface OpenRequest {
  since: number;
  isBeingAnswered: boolean;
  readonly isPoll: boolean;
}

/** The requests that a page waits for. */
export class Traffic {
  /** Grows whenever one starts or ends. */
  changes = 0;
  private readonly open = new Map<string, OpenRequest>();
  private readonly repeats = new Map<string, number>();

  /** The page has made it. Weft may be asked for it before or after it hears of this. */
  start(id: string, name: string): OpenRequest {
    const known = this.open.get(id);
    if (known) return known;
    if (this.open.size >= MAX_REMEMBERED) this.open.clear();
    if (this.repeats.size >= MAX_REMEMBERED) this.repeats.clear();
    const repeats = this.repeats.get(name) ?? 0;
    this.repeats.set(name, repeats + 1);
    const request = { since: performance.now(), isBeingAnswered: false, isPoll: repeats >= REPEATS_BEFORE_POLL };
    this.open.set(id, request);
    if (!request.isPoll) this.changes++;
    return request;
  }

  async whileAnswering(id: string, name: string, answering: Promise<void>): Promise<void> {
    const request = this.start(id, name);
    request.isBeingAnswered = true;
    await answering;
    request.isBeingAnswered = false;
    request.since = performance.now();
  }

  end(id: string): void {
    if (this.open.get(id)?.isPoll === false) this.changes++;
    this.open.delete(id);
  }

  /** No request is open, not even a poll. */
  get isIdle(): boolean {
    return this.open.size === 0;
  }

  get isBusy(): boolean {
    const now = performance.now();
    return this.awaited().some(({ since, isBeingAnswered }) => isBeingAnswered || now - since < UNREPORTED_MS);
  }

  /** A server is taking its time. */
  get isWaitingForServer(): boolean {
    const now = performance.now();
    return this.awaited().some(({ since, isBeingAnswered }) => isBeingAnswered && now - since > SLOW_MS);
  }

  private awaited(): OpenRequest[] {
    return [...this.open.values()].filter(({ isPoll }) => !isPoll);
  }
}
