// The network of one page: each of its requests passes the crawl's rules, and is made by the turn that holds the page.
import pLimit from 'p-limit';
import { inMemory } from '../../base/bytes/index.ts';
import { sleep } from '../../base/index.ts';
import { forbiddenBy, type Robots } from '../../content/index.ts';
import { backOffMs, type Trouble } from '../../frontier/index.ts';
import { Jar } from '../../http/cookies/index.ts';
import { retryAfterMs } from '../../http/fetch/index.ts';
import { readDecoded } from '../../http/index.ts';
import { hostOf, originOf, type QueueEntry, siteOf } from '../../model/index.ts';
import {
  type Diagnosis,
  diagnoseWithBody,
  type FetchResult,
  type RobotsCache,
  type Turn,
  TurnOver,
} from '../../pipeline/index.ts';
import type { BrowserRequest, BrowserResponse, PageNetwork } from './browser/contract.ts';
import { requestName } from './browser/traffic.ts';
import { withoutCookies } from './hand-over.ts';
import { type AllowedRequest, headersToSend, isAllowed } from './request-rules.ts';
import type { Resource, ResourceCache } from './resource-cache.ts';
import { robotsForPage } from './robots.ts';
import type { SharedRenderState } from './store.ts';

const AT_ONCE = 6;
const MAX_REQUESTS = 500;
const MAX_BYTES = 50 * 1024 * 1024;
/** A page's requests for one thing. */
const MAX_REPEATS = 20;
/** How long in all a page's requests may wait for Crawl-delays and other hosts' back-off. */
const MAX_HELD_MS = 600_000;
const MAX_BACK_OFF_WAIT_MS = 5000;

/** What a page cannot show its content without. */
const VITAL_TYPES = new Set(['Script', 'XHR', 'Fetch']);

/** What the pages of a crawl share. */
export interface SharedByPages {
  readonly cache: ResourceCache;
  readonly robots: RobotsCache;
  readonly store: SharedRenderState;
}

export class PageRequests implements PageNetwork {
  /** All that the page was given, from the cache too. */
  readonly resources = new Set<Resource>();
  /** A limit kept a request from going out. */
  isCut = false;
  /** A script or data that failed in a way that may pass. */
  trouble: Trouble | undefined;
  /** Such a script or data was of the page's own site. */
  lacksOwnData = false;
  /** The first script or data that robots.txt or the guard kept from it. */
  refusal: string | undefined;
  /** Set once the page's own host has asked for a pause. */
  pause: Trouble | undefined;
  private readonly entry: QueueEntry;
  private readonly turn: Turn;
  private readonly shared: SharedByPages;
  private readonly ending = new AbortController();
  private readonly atOnce = pLimit(AT_ONCE);
  private readonly oneByOne = pLimit(1);
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly robots = new Map<string, Promise<Robots | Trouble | undefined>>();
  private readonly repeats = new Map<string, number>();
  private requests = 0;
  private bytes = 0;
  private heldBeforeMs = 0;
  private heldSince: number | undefined;

  constructor(entry: QueueEntry, turn: Turn, shared: SharedByPages) {
    this.entry = entry;
    this.turn = turn;
    this.shared = shared;
  }

  /** Fires with the error that keeps the page from going on, such as the end of its turn. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  get heldMs(): number {
    return this.heldBeforeMs + (this.heldSince === undefined ? 0 : performance.now() - this.heldSince);
  }

  answer(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    const answering = this.respond(request).catch((error: unknown) => {
      if (!this.pause) this.ending.abort(error);
      return undefined;
    });
    this.inFlight.add(answering);
    return answering.finally(() => this.inFlight.delete(answering));
  }

  /** Drops the requests in flight, so that none overlaps the host's next page. */
  async close(): Promise<void> {
    this.ending.abort(new TurnOver());
    await Promise.all(this.inFlight);
  }

  private async respond(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    if (this.signal.aborted || !isAllowed(request, this.turn.settings)) return undefined;
    const robots = await this.robotsOf(request);
    if (!robots) return undefined;
    if (forbiddenBy(robots, request.url) !== undefined) return this.noteRefusal(request, 'robots.txt forbids');
    let isFresh = false;
    const resource = await this.shared.cache.get(request, () => {
      isFresh = true;
      return this.fetchInTurn(request, robots.crawlDelayMs);
    });
    if (!resource) return undefined;
    this.resources.add(resource);
    const { status, headers } = resource.response;
    return { status, headers: isFresh ? headers : withoutCookies(headers), content: resource.content };
  }

  private async robotsOf(request: BrowserRequest): Promise<Robots | undefined> {
    const origin = originOf(request.url);
    if (!this.robots.has(origin)) {
      if (!this.spendRequest()) return undefined;
      const reading = this.atOnce(() => robotsForPage(origin, this.entry, this.turn, this.shared.robots, this.signal));
      this.robots.set(origin, reading);
    }
    const found = await this.robots.get(origin);
    if (found && 'rules' in found) return found;
    if (!found) return this.noteRefusal(request, 'a private address serves');
    this.noteTrouble(request, found);
    return undefined;
  }

  private noteRefusal({ url, type }: BrowserRequest, cause: string): undefined {
    if (VITAL_TYPES.has(type)) this.refusal ??= `${cause} ${url}, which the page loads`;
    return undefined;
  }

  private spendRequest(): boolean {
    const hasRoom = ++this.requests <= MAX_REQUESTS && this.bytes < MAX_BYTES && this.heldMs < MAX_HELD_MS;
    this.isCut ||= !hasRoom;
    return hasRoom;
  }

  /** Under a Crawl-delay, requests go one by one. */
  private async fetchInTurn(request: AllowedRequest, crawlDelayMs: number): Promise<Resource | undefined> {
    const name = requestName(request.method, request.url, request.body?.toString());
    const repeats = this.repeats.get(name) ?? 0;
    if (repeats >= MAX_REPEATS || !this.spendRequest()) return undefined;
    this.repeats.set(name, repeats + 1);
    const waitMs = hostOf(request.url) === this.turn.lease.host ? 0 : await this.claimOtherHost(request, crawlDelayMs);
    if (waitMs === undefined) return undefined;
    if (crawlDelayMs === 0 && waitMs === 0) return this.atOnce(() => this.fetch(request));
    const readyAt = performance.now() + waitMs;
    return this.oneByOne(async () => {
      const isOwnHost = hostOf(request.url) === this.turn.lease.host;
      await this.holdBack(isOwnHost ? this.turn.pacer.restMs : readyAt - performance.now());
      return this.atOnce(() => this.fetch(request));
    });
  }

  /** How long to wait for a host that this turn does not hold. Undefined if that is too long. */
  private async claimOtherHost(request: BrowserRequest, crawlDelayMs: number): Promise<number | undefined> {
    const maxWaitMs = crawlDelayMs > 0 ? MAX_HELD_MS - this.heldMs : MAX_BACK_OFF_WAIT_MS;
    const isTooSlow = crawlDelayMs > this.turn.settings.maxCrawlDelay;
    const host = hostOf(request.url);
    const waitMs = isTooSlow ? undefined : await this.shared.store.claimRequest(host, crawlDelayMs, maxWaitMs);
    if (waitMs === undefined) this.noteTrouble(request, { reason: 'throttled', detail: 'its host asks for a pause' });
    return waitMs;
  }

  private async holdBack(ms: number): Promise<void> {
    this.heldSince = performance.now();
    await sleep(ms, AbortSignal.any([this.signal, this.turn.ending]));
    this.heldBeforeMs = this.heldMs;
    this.heldSince = undefined;
  }

  private async fetch(request: AllowedRequest): Promise<Resource | undefined> {
    const { turn, signal } = this;
    const { url, method, body } = request;
    if (this.pause || signal.aborted) return undefined;
    this.isCut ||= this.bytes >= MAX_BYTES;
    if (this.bytes >= MAX_BYTES) return undefined;
    const headers = headersToSend(request);
    // The browser has the page's cookies until the page is done.
    const jar = new Jar({});
    const maxBodySize = Math.min(turn.settings.maxBodySize, MAX_BYTES);
    const answer = await turn.request(url, { method, body, headers, jar, maxBodySize, isForPage: true, signal });
    const diagnosis = await diagnoseWithBody(answer, false);
    await this.heed(request, answer, diagnosis);
    // A browser that was given a bot check would set about passing it.
    if (answer.kind === 'failure' || diagnosis?.reason === 'bot-check') return undefined;
    const response = { ...answer, body: await inMemory(answer.body) };
    const { bytes: content, truncated } = await readDecoded(response.body, answer.headers, maxBodySize);
    this.bytes += Math.max(content.length, answer.body.length);
    this.isCut ||= VITAL_TYPES.has(request.type) && (truncated || answer.truncated !== null);
    return { url, requestBody: body, response, content, isArchived: false };
  }

  /** A host that asks for a pause gets it from the whole cluster. */
  private async heed(request: BrowserRequest, answer: FetchResult, diagnosis: Diagnosis | undefined): Promise<void> {
    if (!diagnosis || diagnosis.kind === 'lasting') return;
    const trouble = this.noteTrouble(request, diagnosis);
    if (diagnosis.kind !== 'busy' || answer.kind !== 'response' || this.pause) return;
    const host = hostOf(request.url);
    if (host !== this.turn.lease.host) return this.shared.store.holdHost(host, retryAfterMs(answer) ?? backOffMs(0));
    this.pause = trouble;
    await this.turn.reportIncident(trouble, answer);
  }

  /** Another site's script is often a tracker's, so it counts only after the site's own. */
  private noteTrouble({ url, type }: BrowserRequest, { reason, detail }: Trouble): Trouble {
    const trouble = { reason, detail: `${detail}, loading ${url}` };
    if (!VITAL_TYPES.has(type)) return trouble;
    const isOwn = siteOf(hostOf(url)) === siteOf(this.turn.lease.host);
    this.lacksOwnData ||= isOwn;
    if (!this.trouble || isOwn) this.trouble = trouble;
    return trouble;
  }
}
