// The network of a login in the browser. As for a form, the turn makes each request, and none is archived.
import pLimit, { type LimitFunction } from 'p-limit';
import { UserError } from '../../base/index.ts';
import { Jar } from '../../http/cookies/index.ts';
import { readDecoded } from '../../http/index.ts';
import { hostOf, siteOf, withoutFragment } from '../../model/index.ts';
import { diagnoseWithBody, type FetchResult, type Turn, TurnOver } from '../../pipeline/index.ts';
import type { BrowserRequest, BrowserResponse } from '../render/browser/contract.ts';
import type { LoginNetwork, Typing } from '../render/browser/login-contract.ts';
import { type AllowedRequest, headersToSend, isAllowedInLogin } from '../render/request-rules.ts';
import { type Objection, TypedText } from './destination.ts';
import { withoutQuery } from './places.ts';
import { SiteTrouble } from './sign-in.ts';

const AT_ONCE = 6;
const MAX_REQUESTS = 1000;
const MAX_BYTES = 100 * 1024 * 1024;

export class LoginRequests implements LoginNetwork {
  readonly typed = new TypedText();
  heldMs = 0;
  /** Of the page that the tab shows. */
  lastPage: { readonly method: string; readonly status: number } | undefined;
  /** The best explanation, should the login not succeed. */
  objection: Objection | undefined;
  trouble: SiteTrouble | undefined;
  private readonly turn: Turn;
  private readonly ending = new AbortController();
  private readonly limit: LimitFunction;
  private requests = 0;
  private bytes = 0;

  constructor(turn: Turn) {
    this.turn = turn;
    this.limit = pLimit(turn.lease.crawlDelayMs > 0 ? 1 : AT_ONCE);
  }

  /** Fires with the error that ends the login. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  noteTyping(typing: Typing): void {
    this.typed.note(typing);
  }

  async navigate(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    const response = await this.respond(request, true);
    const showsNoPage = !response || response.status === 204 || response.headers.has('location');
    if (showsNoPage) return response;
    this.typed.noteNewPage();
    this.lastPage = { method: request.method, status: response.status };
    return response;
  }

  answer(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    return this.respond(request, false);
  }

  /** Drops the requests in flight. */
  close(): void {
    this.ending.abort(new TurnOver());
  }

  private async respond(request: BrowserRequest, isPage: boolean): Promise<BrowserResponse | undefined> {
    try {
      if (!isAllowedInLogin(request, this.turn.settings)) return undefined;
      const objection = this.typed.objectionTo(request);
      if (!objection) return await this.limit(() => this.fetch(request, isPage));
      if (isPage) throw new UserError(objection.message);
      if (!this.objection?.isCertain) this.objection = objection;
    } catch (error) {
      this.ending.abort(error);
    }
    return undefined;
  }

  private async fetch(request: AllowedRequest, isPage: boolean): Promise<BrowserResponse | undefined> {
    const { turn, signal } = this;
    const { method, body } = request;
    const url = withoutFragment(request.url);
    signal.throwIfAborted();
    if (++this.requests > MAX_REQUESTS || this.bytes > MAX_BYTES) {
      throw new UserError(`its pages make over ${MAX_REQUESTS} requests, or load over ${MAX_BYTES / 2 ** 20} MB`);
    }
    const waitsForClock = isPage || (turn.lease.crawlDelayMs > 0 && hostOf(url) === turn.lease.host);
    if (waitsForClock) this.heldMs += turn.pacer.restMs;
    const maxBodySize = Math.min(turn.settings.maxBodySize, MAX_BYTES);
    const answer = await turn.request(url, {
      method,
      body,
      headers: headersToSend(request),
      // The browser has the cookies.
      jar: new Jar({}),
      maxBodySize,
      signal,
      isForPage: !waitsForClock,
      waitsOutGap: true,
      // Once the password may be on its way, a stop waits for the session, which would otherwise be lost.
      outlastsTurn: this.typed.firstPage !== undefined,
    });
    await this.heed(url, answer, isPage);
    if (answer.kind === 'failure') return undefined;
    const { bytes: content } = await readDecoded(answer.body, answer.headers, maxBodySize);
    this.bytes += content.length;
    return { status: answer.status, headers: answer.headers, content };
  }

  /** A page that cannot be had ends the login, and so does a host that asks for a pause. Other sites' files may fail. */
  private async heed(url: string, answer: FetchResult, isPage: boolean): Promise<void> {
    const { lease, pacer } = this.turn;
    const diagnosis = await diagnoseWithBody(answer, pacer.hasAnswered);
    if (!diagnosis) {
      if (isPage && answer.kind === 'failure')
        throw new UserError(`${hostOf(url)} has a private address. Give --allow-private`);
      return;
    }
    const trouble = new SiteTrouble(`${withoutQuery(url)}: ${diagnosis.reason} (${diagnosis.detail})`);
    const asksForPause = diagnosis.kind === 'busy' && hostOf(url) === lease.host;
    if (asksForPause) await this.turn.reportIncident(diagnosis, answer);
    if (isPage || asksForPause) throw trouble;
    if (siteOf(hostOf(url)) === siteOf(lease.host)) this.trouble = trouble;
  }
}
