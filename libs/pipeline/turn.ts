import { sleep } from '../base/index.ts';
import type { Settings } from '../config/index.ts';
import { agentTokens } from '../content/index.ts';
import { type Frontier, isAddress, type Lease, type Pace, type Trouble } from '../frontier/index.ts';
import { Pacer } from '../frontier/pace.ts';
import { type InitialCookies, Jar } from '../http/cookies/index.ts';
import { type Fetcher, type FetchFailure, type Response, retryAfterMs } from '../http/fetch/index.ts';
import { hostOf } from '../model/index.ts';
import type { RobotsCache } from './robots-cache.ts';
import { TurnResult } from './turn-result.ts';

/** A turn is bounded in URLs as well as in time, so that hosts share the workers fairly and little is in flight. */
const MAX_BATCH = 100;

/** Longer gaps go back to BullMQ, and so do all but the shortest while other hosts wait for the process. */
const MAX_SLEEP_MS = 1200;
const MAX_CROWDED_SLEEP_MS = 20;

/** The worker's side of a lease. */
export interface LeaseHandle {
  /** No new request may start. */
  readonly ending: AbortSignal;
  /** The lease is gone: the request in flight is dropped. */
  readonly lost: AbortSignal;
  /** False once the lease may have run out, as after a freeze. */
  isValid(): boolean;
  isCrowded(): boolean;
  /** How long the turn may go on starting requests. */
  readonly turnMs: number;
  /** Counts a visit and the bytes that it keeps in memory. False when the process holds enough. */
  carry(bytes: number): boolean;
}

/** What a crawl shows to be let in, and how that is kept out of its archive. */
export interface Credentials {
  headersFor(url: string): Readonly<Record<string, string>> | undefined;
  /** A browser's cookies for this URL's site. */
  cookiesOf(url: string): InitialCookies | undefined;
  maskRequest(head: Buffer): Buffer;
  maskResponse(head: Buffer): Buffer;
}

export interface Tools {
  readonly credentials?: Credentials | undefined;
  readonly settings: Settings;
  readonly frontier: Pick<Frontier, 'slow' | 'isOpened' | 'seat'>;
  readonly proxyFor: (url: string) => string | undefined;
  readonly fetcher: Fetcher;
  readonly robots: RobotsCache;
  readonly guard: (address: string) => boolean;
}

/** Thrown through a step when its URL must go back to the queue, untried. */
export class TurnOver extends Error {}

export type FetchResult = Response | (FetchFailure & { readonly reason: Exclude<FetchFailure['reason'], 'aborted'> });

export interface RequestOptions {
  readonly headers?: Readonly<Record<string, string>>;
  readonly maxBodySize?: number;
  /** Sleeps out any gap, for a request that cannot be handed to a later turn. */
  readonly patient?: boolean;
  /** Goes out even though the turn was told to end, as long as the lease holds. */
  readonly urgent?: boolean;
  /** Makes it a POST. */
  readonly body?: Buffer;
  /** In place of the turn's. It takes cookies from every host. */
  readonly jar?: Jar;
}

/** A host always sees the same user agent, from every worker. */
function agentFor(host: string, agents: readonly string[]): string {
  let sum = 0;
  for (let at = 0; at < host.length; at++) sum = (sum * 31 + host.charCodeAt(at)) >>> 0;
  return agents[sum % agents.length] ?? '';
}

/** One slot of one host, for the length of a lease. Every request goes through it, so none escapes the clock. */
export class Turn {
  readonly lease: Lease;
  readonly settings: Settings;
  readonly robots: RobotsCache;
  readonly result: TurnResult;
  readonly credentials: Credentials | undefined;
  jar: Jar;
  /** The names that we answer to in robots.txt and robots tags. */
  readonly agents: readonly string[];
  /** URLs in a row that failed at their first try. */
  streak: number;
  answered: boolean;
  private readonly hold: LeaseHandle;
  private readonly tools: Tools;
  private readonly pacer: Pacer;
  private readonly userAgent: string;
  private readonly endsAt: number;
  private requests = 0;
  private responseMs: number | undefined;
  private isSeated = false;
  private healthy = false;
  private troubled = false;
  private ended = false;
  private leastRestMs = 0;

  constructor(lease: Lease, hold: LeaseHandle, tools: Tools, ledger = new TurnResult()) {
    this.result = ledger;
    this.lease = lease;
    this.hold = hold;
    this.endsAt = performance.now() + hold.turnMs;
    this.tools = tools;
    this.settings = tools.settings;
    this.robots = tools.robots;
    this.streak = lease.streak;
    this.answered = lease.answered;
    this.credentials = tools.credentials;
    this.jar = new Jar(lease.cookies, tools.credentials?.cookiesOf(`http://${lease.host}/`));
    this.pacer = new Pacer(lease, tools.settings.delay);
    this.userAgent = agentFor(lease.host, tools.settings.userAgent);
    this.agents = agentTokens(this.userAgent);
  }

  get isOver(): boolean {
    return this.ended || this.hold.ending.aborted || !this.hold.isValid();
  }

  /** Ends the turn after the URL in hand. The slot then rests for at least `restMs`. */
  end(restMs = 0): void {
    this.ended = true;
    this.leastRestMs = restMs;
  }

  /** Goes on with a login's cookies. */
  useCookies(base: InitialCookies): void {
    this.jar = new Jar(this.lease.cookies, base);
  }

  /** Waits for the slot's clock and fetches, with the crawl's cookies, guard and limits. */
  async request(url: string, options: RequestOptions = {}): Promise<FetchResult> {
    const { maxBodySize, patient, urgent, body, jar = this.jar } = options;
    const { settings, lease, tools } = this;
    const host = hostOf(url);
    const isOwn = host === lease.host;
    const opened = isOwn ? lease.opened : await tools.frontier.isOpened(host);
    if (!patient && this.requests > 0 && !this.canWait()) throw new TurnOver();
    const mustEnd = (): boolean => (urgent ? !this.hold.isValid() : this.isOver);
    while (this.pacer.restMs > 0 && !mustEnd()) await sleep(this.pacer.restMs, this.hold[urgent ? 'lost' : 'ending']);
    if (mustEnd()) throw new TurnOver();
    const headers: Record<string, string> = {
      'user-agent': this.userAgent,
      ...this.credentials?.headersFor(url),
      ...options.headers,
    };
    const cookie = jar.header(url);
    if (cookie) headers.cookie = headers.cookie ? `${cookie}; ${headers.cookie}` : cookie;
    this.requests++;
    const answer = await tools.fetcher.fetch({
      url,
      headers,
      ...(body && { method: 'POST', body }),
      timeoutMs: settings.timeout,
      maxBodySize: maxBodySize ?? settings.maxBodySize,
      insecure: settings.insecure.includes(host),
      allows: opened ? () => true : tools.guard,
      signal: this.hold.lost,
      isWanted: () => this.hold.isValid(),
      gapMs: this.pacer.gapMs,
      proxy: tools.proxyFor(url),
    });
    this.note(answer, isOwn);
    if (answer.kind === 'response' && (isOwn || options.jar)) jar.take(url, answer.headers.get('set-cookie') ?? []);
    if (answer.kind === 'response') return answer;
    if (answer.reason === 'aborted') throw new TurnOver();
    return { ...answer, reason: answer.reason };
  }

  /** Once a turn: makes sure that it holds a seat at its host's address, and ends it if there is none. */
  takeSeat(): Promise<undefined> | undefined {
    const { lease, tools } = this;
    if (this.isSeated || isAddress(lease.host)) return undefined;
    return tools.fetcher.addressOf(lease.host).then(async (address) => {
      this.isSeated = !address || address === lease.address || (await tools.frontier.seat(lease, address));
      if (!this.isSeated) throw new TurnOver();
      return undefined;
    });
  }

  /** False if DNS knows no address for it. Behind a proxy there is no telling. */
  async mayExist(url: string): Promise<boolean> {
    return Boolean(this.tools.proxyFor(url) ?? (await this.tools.fetcher.addressOf(hostOf(url))));
  }

  /** Backs off from the host, on every worker, and ends the turn. */
  async reportIncident(trouble: Trouble, answer: FetchResult): Promise<void> {
    const { retries, giveUp } = this.settings;
    const incident = {
      trouble,
      ms: answer.ms,
      retryAfterMs: (answer.kind === 'response' && retryAfterMs(answer)) || 0,
      recovered: this.healthy,
      // A host that its proxy never let us reach has not had its tries.
      answered: this.answered || trouble.reason === 'proxy-failed',
      retries,
      giveUpMs: giveUp,
    };
    this.end();
    this.troubled = true;
    await this.tools.frontier.slow(this.lease, { incident });
  }

  /** Leaves the host one slot at this delay, on every worker, and ends the turn. */
  async reportCrawlDelay(crawlDelayMs: number): Promise<void> {
    this.end();
    await this.tools.frontier.slow(this.lease, { crawlDelayMs });
  }

  /** What the next turn of this slot needs to know. `visited` is how many of the lease's URLs this one got through. */
  pace(visited: number): Pace {
    const gotThrough = visited === this.lease.entries.length;
    return {
      restMs: Math.max(this.pacer.restMs, this.leastRestMs),
      gapMs: this.pacer.gapMs,
      batch: Math.min(MAX_BATCH, gotThrough ? 16 + 4 * visited : 4 + 2 * visited),
      streak: this.streak,
      answered: this.responseMs !== undefined,
      responseMs: this.responseMs ?? 0,
      healthy: this.healthy && !this.troubled,
      troubled: this.troubled,
    };
  }

  private canWait(): boolean {
    const { restMs } = this.pacer;
    const most = this.hold.isCrowded() || this.lease.crowded ? MAX_CROWDED_SLEEP_MS : MAX_SLEEP_MS;
    return restMs <= most && performance.now() + restMs < this.endsAt;
  }

  private note(answer: Response | FetchFailure, isOwn: boolean): void {
    const isResponse = answer.kind === 'response';
    // The guard sent nothing, so there is nothing to keep a gap from.
    if (!isResponse && answer.reason === 'private-address') return;
    this.pacer.noteRequest(answer.ms, isResponse && answer.status < 400);
    if (!isResponse || !isOwn) return;
    this.answered = true;
    this.responseMs = answer.ms;
    if (answer.status !== 429 && answer.status < 500) {
      this.healthy = true;
      this.streak = 0;
    }
  }
}
