import { Spooler, type SpoolPlace } from '../base/bytes/index.ts';
import { formatDuration, sleep } from '../base/index.ts';
import type { Settings } from '../config/index.ts';
import { agentTokens } from '../content/index.ts';
import {
  type Frontier,
  type HostClaim,
  isAddress,
  type Lease,
  type NextTurnOffer,
  Pacer,
  type Trouble,
} from '../frontier/index.ts';
import { type InitialCookies, Jar, type WebStorage } from '../http/cookies/index.ts';
import { type Fetcher, retryAfterMs } from '../http/fetch/index.ts';
import { hostOf, siteOf } from '../model/index.ts';
import { type FetchResult, type RequestOptions, TurnOver } from './request.ts';
import type { TurnResult } from './turn-result.ts';
import { VisitMemory } from './visit-memory.ts';

/** The worker's side of a lease. */
export interface LeaseHandle {
  /** No new request may start. */
  readonly ending: AbortSignal;
  /** The lease is gone: the request in flight is dropped. */
  readonly lost: AbortSignal;
  /** How long the turn may go on starting requests. */
  readonly turnMs: number;
  /** False once the lease may have run out, as after a freeze. */
  isValid(): boolean;
  /** The process has no room to keep the turn through a gap. */
  isCrowded(): boolean;
  /** Sleeps until the turn is ending at most, and lets another turn work meanwhile. */
  rest(ms: number): Promise<void>;
  readonly takesNext: NextTurnOffer;
  /** Counts bytes that stay in memory until the commit. False when the process holds enough, and the turn should end. */
  retain(bytes: number): boolean;
}

/** What a crawl shows to be let in, and how that is kept out of its archive. */
export interface Credentials {
  headersFor(url: string): Readonly<Record<string, string>> | undefined;
  /** A browser's cookies for this URL's site. */
  cookiesOf(url: string): InitialCookies | undefined;
  maskRequest(head: Buffer): Buffer;
  maskResponse(head: Buffer): Buffer;
}

/** What a turn needs in order to make requests. */
export interface RequestContext {
  readonly settings: Settings;
  readonly credentials: Credentials | undefined;
  readonly proxyFor: (url: string) => string | undefined;
  readonly extraRootsFile?: string | undefined;
  readonly guard: (address: string) => boolean;
  readonly fetcher: Fetcher;
  readonly spoolPlace?: SpoolPlace;
  readonly frontier: Pick<Frontier, 'claimHost' | 'mayBePrivate' | 'seat' | 'slow'>;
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
  readonly credentials: Credentials | undefined;
  readonly pacer: Pacer;
  readonly result: TurnResult;
  /** The names that we answer to in robots.txt and robots tags. */
  readonly agents: readonly string[];
  /** Keeps the turn's WARC records until they are stored. */
  readonly spooler: Spooler;
  /** Of the visit in hand. The bodies that `request` gives can be read until that ends. */
  memory: VisitMemory;
  readonly userAgent: string;
  jar: Jar;
  /** What a login left in the browser, for the pages that are rendered. */
  webStorage: WebStorage | undefined;
  private readonly handle: LeaseHandle;
  private readonly context: RequestContext;
  private readonly endsAt: number;
  private claim: HostClaim | undefined;
  private hasRequested = false;
  private isSeated = false;
  private isEnded = false;

  constructor(lease: Lease, handle: LeaseHandle, context: RequestContext, result: TurnResult) {
    const { settings, credentials } = context;
    this.lease = lease;
    this.handle = handle;
    this.context = context;
    this.settings = settings;
    this.credentials = credentials;
    this.pacer = new Pacer(lease, settings);
    this.result = result;
    this.spooler = new Spooler(context.spoolPlace);
    this.memory = new VisitMemory(context.spoolPlace);
    this.endsAt = performance.now() + handle.turnMs;
    this.jar = new Jar(lease.cookies, credentials?.cookiesOf(`http://${lease.host}/`));
    this.userAgent = agentFor(lease.host, settings.userAgent);
    this.agents = agentTokens(this.userAgent);
  }

  get isOver(): boolean {
    return this.isEnded || this.handle.ending.aborted || !this.handle.isValid();
  }

  /** The turn ran its course, and nobody else waits for its host or its seat. */
  get mayBeFollowed(): boolean {
    return !this.isOver && !this.lease.isAddressCrowded && !this.lease.sharedSince;
  }

  /** Fires when the worker wants the turn to end. */
  get ending(): AbortSignal {
    return this.handle.ending;
  }

  /** Ends the turn after the URL in hand. The slot then rests for at least `restMs`. */
  end(restMs = 0): void {
    this.isEnded = true;
    this.pacer.restAtLeast(restMs);
  }

  /** Frees what the last visit held. */
  endVisit(): void {
    this.memory.close();
    this.memory = new VisitMemory(this.context.spoolPlace);
  }

  /** Frees all that the turn holds. */
  close(): void {
    this.memory.close();
    this.spooler.close();
  }

  /** Goes on with a login's cookies. */
  useCookies(base: InitialCookies): void {
    this.jar = new Jar(this.lease.cookies, base);
  }

  /** Waits for the slot's clock and fetches, with the crawl's cookies, guard and limits. */
  async request(url: string, options: RequestOptions = {}): Promise<FetchResult> {
    const { maxBodySize, body, method = body ? 'POST' : 'GET', jar = this.jar, isForPage, signal } = options;
    const { settings, lease, context, handle } = this;
    const host = hostOf(url);
    const isOwnHost = host === lease.host;
    const mayBePrivate = isOwnHost ? lease.mayBePrivate : await context.frontier.mayBePrivate(host);
    if (!isForPage) await this.beginVisit(options);
    else if (options.outlastsTurn ? !handle.isValid() : this.isOver) throw new TurnOver();
    const answer = await context.fetcher.fetch({
      url,
      headers: this.headersFor(url, options, jar),
      method,
      body,
      timeoutMs: settings.timeout,
      maxBodySize: maxBodySize ?? settings.maxBodySize,
      spooler: this.memory.spooler,
      insecure: settings.insecure.includes(host),
      allows: mayBePrivate ? () => true : context.guard,
      signal: signal ? AbortSignal.any([handle.lost, signal]) : handle.lost,
      isWanted: () => handle.isValid(),
      gapMs: this.pacer.gapMs,
      proxy: context.proxyFor(url),
      extraRootsFile: context.extraRootsFile,
      accessTo: async (other) => ({
        allows: (await context.frontier.mayBePrivate(hostOf(other))) ? () => true : context.guard,
        proxy: context.proxyFor(other),
      }),
    });
    // A page's request to another host, or one that the page did not wait for, says nothing of this host's pace.
    const startsGap = !isForPage || (isOwnHost && !signal?.aborted);
    if (answer.kind === 'failure') {
      // The guard sent nothing, so there is nothing to keep a gap from.
      if (startsGap && answer.reason !== 'private-address') this.pacer.noteRequest(answer.ms, false);
      if (answer.reason === 'aborted') throw new TurnOver();
      return { ...answer, reason: answer.reason };
    }
    if (startsGap) this.pacer.noteRequest(answer.ms, answer.status < 400);
    if (isOwnHost) this.pacer.noteResponse(answer.status, answer.ms);
    if (isOwnHost || options.jar) jar.take(url, answer.headers.get('set-cookie') ?? []);
    return answer;
  }

  /** Spends the gap before the next request, if the turn has time for it. Call it while holding nothing that others need. */
  rest(): Promise<void> | undefined {
    const { pacer, handle } = this;
    return pacer.isNearlyDue || !this.hasTimeForGap() ? undefined : handle.rest(pacer.restMs);
  }

  /** Waits for the slot's clock. It throws TurnOver if the visit is for a later turn to make. */
  async beginVisit(options: RequestOptions = {}): Promise<void> {
    await this.waitForClock(options);
    this.hasRequested = true;
  }

  /** Once a turn: makes sure that it holds a seat at its host's address, and ends it if there is none. */
  takeSeat(): Promise<undefined> | undefined {
    const { lease, context } = this;
    if (this.isSeated || isAddress(lease.host)) return undefined;
    return context.fetcher.addressOf(lease.host).then(async (address) => {
      this.isSeated = !address || address === lease.address || (await context.frontier.seat(lease, address));
      if (!this.isSeated) throw new TurnOver();
      return undefined;
    });
  }

  /** Once a turn, while other crawls run: waits its place in the host's one pace, or ends the turn. */
  claimHost(): Promise<undefined> | undefined {
    return this.lease.sharedSince && !this.claim ? this.askForClaim() : undefined;
  }

  /** Call it once the turn has made its last request. */
  async releaseHost(): Promise<void> {
    await this.claim?.release(this.pacer.report(0, 0));
  }

  /** False if DNS knows no address for it. Behind a proxy there is no telling. */
  async mayExist(url: string): Promise<boolean> {
    return Boolean(this.context.proxyFor(url) ?? (await this.context.fetcher.addressOf(hostOf(url))));
  }

  /** Backs off from the host, on every worker, and ends the turn. */
  async reportIncident(trouble: Trouble, answer: FetchResult): Promise<void> {
    const askedForMs = answer.kind === 'response' ? retryAfterMs(answer) : undefined;
    const isTooLong = askedForMs !== undefined && askedForMs > this.settings.giveUp;
    const detail = isTooLong
      ? `${trouble.detail}, with a Retry-After of ${formatDuration(askedForMs)}`
      : trouble.detail;
    const incident = this.pacer.noteIncident({ reason: trouble.reason, detail }, answer.ms, askedForMs ?? 0);
    this.end();
    await this.context.frontier.slow(this.lease, { incident });
  }

  /** Leaves the host one slot at this delay, on every worker, and ends the turn. */
  async reportCrawlDelay(crawlDelayMs: number): Promise<void> {
    this.end();
    await this.context.frontier.slow(this.lease, { crawlDelayMs });
  }

  private async askForClaim(): Promise<undefined> {
    const { lease, pacer, settings } = this;
    const { frontier } = this.context;
    const slots = lease.crawlDelayMs > 0 ? 1 : settings.hostConcurrency;
    const answer = await frontier.claimHost(lease, { slots, gapMs: pacer.leastGapMs, onRecall: () => this.end() });
    if ('release' in answer) {
      this.claim = answer;
      pacer.restAtLeast(answer.waitMs);
      return undefined;
    }
    const { backOff, retryMs } = answer;
    // The host has asked another crawl for a longer pause than this one would wait.
    if (backOff && backOff.ms > settings.giveUp) {
      await frontier.slow(lease, { incident: pacer.noteIncident(backOff.trouble, 0, backOff.ms) });
    } else pacer.yieldToOtherCrawl(retryMs);
    throw new TurnOver();
  }

  /** Throws TurnOver if the request is for a later turn to make. */
  private async waitForClock({ waitsOutGap, outlastsTurn }: RequestOptions): Promise<void> {
    const { handle, pacer } = this;
    if (this.hasRequested && !waitsOutGap && !this.hasTimeForGap()) throw new TurnOver();
    const mustEnd = (): boolean => (outlastsTurn ? !handle.isValid() : this.isOver);
    while (pacer.restMs > 0 && !mustEnd()) await sleep(pacer.restMs, outlastsTurn ? handle.lost : handle.ending);
    if (mustEnd()) throw new TurnOver();
  }

  private hasTimeForGap(): boolean {
    const areOthersWaiting = this.handle.isCrowded() || this.lease.isAddressCrowded;
    return (this.pacer.isNearlyDue || !areOthersWaiting) && performance.now() + this.pacer.restMs < this.endsAt;
  }

  private headersFor(url: string, options: RequestOptions, jar: Jar): Record<string, string> {
    // One site's page must not act on another in the crawl's name.
    const isAcrossSites = options.isForPage && siteOf(hostOf(url)) !== siteOf(this.lease.host);
    const headers: Record<string, string> = {
      'user-agent': this.userAgent,
      ...(isAcrossSites ? undefined : this.credentials?.headersFor(url)),
      ...options.headers,
    };
    const cookie = jar.header(url);
    if (cookie) headers.cookie = headers.cookie ? `${cookie}; ${headers.cookie}` : cookie;
    return headers;
  }
}
