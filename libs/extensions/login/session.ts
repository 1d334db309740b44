import { messageOf, UserError } from '../../base/index.ts';
import type { Login } from '../../config/index.ts';
import { FrontierError } from '../../frontier/index.ts';
import { hostOf, pathOf, siteOf } from '../../model/index.ts';
import {
  changed,
  type Downloader,
  type Step,
  type Turn,
  TurnOver,
  type Visit,
  type VisitChange,
} from '../../pipeline/index.ts';
import { compilePattern } from '../../scope/index.ts';
import { type LoginMethod, NeedsBrowser } from './method.ts';
import { isAt, withoutQuery } from './places.ts';
import { type Session, SiteTrouble } from './sign-in.ts';
import type { SessionStore } from './store.ts';
import { plainSignOf, type Sign, signOf } from './wall.ts';

const BUSY_REST_MS = 150;
/** So that a renderer gets the host's next turn, and its queue does not go over to renderers meanwhile. */
const HAND_OVER_REST_MS = 500;
/** A renderer may find that the session holds after all, and then makes no other. */
const EXPIRY_REMEMBERED_MS = 10_000;
const FIRST_RETRY_MS = 2000;
/** So many logins for one page show that the site keeps no session. */
const MAX_LOGINS = 3;
/** So many pages that lack the mark of a session are checked before any page has shown it. */
const FIRST_CHECKS = 3;

interface NumberedSession {
  readonly number: number;
  readonly session: Session;
}

/** Hands the URL back, to be fetched when there is a session. */
function handBack(turn: Turn, ms: number): never {
  turn.end(Math.max(ms, BUSY_REST_MS));
  throw new TurnOver();
}

/** Leaves the URL to a renderer, if that is what the error asks for. */
function handOver(error: unknown, turn: Turn): VisitChange {
  if (!(error instanceof NeedsBrowser)) throw error;
  turn.end(HAND_OVER_REST_MS);
  return { outcome: { outcome: 'handed-over' } };
}

/** A worker's access to the session, which one lease makes for the whole cluster. */
export class SessionKeeper {
  private readonly login: Login;
  private readonly method: LoginMethod;
  private readonly stamp: string;
  private readonly store: SessionStore;
  private readonly site: string;
  private readonly logouts: readonly ((url: string) => boolean)[];
  private readonly held = new WeakMap<Turn, NumberedSession>();
  /** Unset once it has been used. */
  private warn: ((message: string) => void) | undefined;
  private lastMarkedUrl: string | undefined;
  /** Where many pages lack the mark, checking each would double the requests. Four marked pages earn one check. */
  private checksLeft = FIRST_CHECKS;
  /** The newest session that this process knows to have expired, and could not replace. */
  private expired = { number: 0, forgottenAt: 0 };
  private loginsSinceRenderedPage = 0;

  constructor(login: Login, method: LoginMethod, stamp: string, store: SessionStore, warn: (message: string) => void) {
    this.warn = warn;
    this.login = login;
    this.method = method;
    this.stamp = stamp;
    this.store = store;
    this.site = siteOf(hostOf(login.url));
    this.logouts = login.logout.map(compilePattern);
  }

  covers(url: string): boolean {
    return siteOf(hostOf(url)) === this.site;
  }

  /** The logout links that only this login knows of, and its form, which on some sites starts a new session. */
  endsSession(url: string, turn: Turn): boolean {
    const { logouts = [], probe, formUrl = this.login.url } = this.held.get(turn)?.session ?? {};
    const form = withoutQuery(formUrl) === withoutQuery(this.login.url) ? this.login.url : withoutQuery(formUrl);
    const isForm = pathOf(form) !== '/' && form !== probe && isAt(url, form);
    return isForm || logouts.includes(url) || this.logouts.some((matches) => matches(url));
  }

  /** Gives the turn the cluster's session, logging in if there is none. */
  readonly joinSession: Step = async ({ entry: { url, kind } }, turn) => {
    if (this.held.has(turn)) return undefined;
    if (this.covers(url)) {
      const stale = performance.now() < this.expired.forgottenAt ? this.expired.number : 0;
      return this.renew(turn, stale, url).then(
        () => undefined,
        (error: unknown) => handOver(error, turn),
      );
    }
    if (kind === 'seed') {
      this.warn?.(`The login is for ${this.site}, so the seed ${url} is fetched without it.`);
      this.warn = undefined;
    }
    return undefined;
  };

  /** Fetches a page again if the session had expired. A page that only looks that way costs one request and no login. */
  readonly refetchIfLoggedOut =
    (download: Downloader): Downloader =>
    (unfetched, turn) =>
      this.downloadInSession(download, unfetched, turn).catch((error: unknown) =>
        changed(unfetched, handOver(error, turn)),
      );

  /** Where scripts show `success`, it is the rendered page that tells. One that met the wall goes back to the queue. */
  readonly reviewRendered: Step = async (visit, turn) => {
    const held = this.held.get(turn);
    const { response, record, entry } = visit;
    const isScriptRedirect = record.location && !response?.headers.has('location');
    if (!held?.session.isMarkScripted || !(record.rendered || isScriptRedirect)) return undefined;
    const sign = signOf(visit, this.login, held.session);
    if (sign === 'marked') this.loginsSinceRenderedPage = 0;
    if (!this.mayHaveExpired(sign, visit)) return undefined;
    if (await this.adoptNewer(turn, held.number, false)) handBack(turn, 0);
    if ((await this.isAlive(turn, held.session)) ?? this.loginsSinceRenderedPage > 0) {
      this.loginsSinceRenderedPage = 0;
      return this.accepted(visit, sign);
    }
    const isFutile = this.loginsSinceRenderedPage === MAX_LOGINS;
    if (await this.renew(turn, held.number, entry.url, isFutile)) this.loginsSinceRenderedPage++;
    return handBack(turn, 0);
  };

  private async downloadInSession(download: Downloader, unfetched: Visit, turn: Turn): Promise<Visit> {
    let visit = await download(unfetched, turn);
    let logins = 0;
    for (let held = this.held.get(turn); held && !visit.outcome; held = this.held.get(turn)) {
      const sign = plainSignOf(visit, this.login, held.session, turn.settings);
      if (!this.mayHaveExpired(sign, visit)) break;
      if (!(await this.adoptNewer(turn, held.number, false))) {
        if ((await this.isAlive(turn, held.session)) ?? logins > 0) return this.accepted(visit, sign);
        if (await this.renew(turn, held.number, visit.entry.url, logins === MAX_LOGINS)) logins++;
      }
      const request = { ...unfetched.request, waitsOutGap: true };
      visit = await download(changed(unfetched, { request, response: undefined }), turn);
    }
    return visit;
  }

  private mayHaveExpired(sign: Sign | undefined, { entry }: Visit): boolean {
    if (sign !== 'marked') return sign === 'unmarked' ? this.checksLeft >= 1 : sign !== undefined;
    this.lastMarkedUrl = entry.url;
    this.checksLeft += 0.25;
    return false;
  }

  /** The session holds, so this is what the site shows to a user who is logged in. */
  private accepted(visit: Visit, sign: Sign | undefined): Visit {
    if (sign === 'unmarked') this.checksLeft--;
    if (sign !== 'form') return visit;
    const record = { status: visit.response?.status ?? null };
    const outcome = { outcome: 'failed', reason: 'login-wall' } as const;
    return changed(visit, {
      response: undefined,
      content: undefined,
      unchanged: undefined,
      links: [],
      record,
      outcome,
    });
  }

  /** Undefined where no page is known that could tell. */
  private async isAlive(turn: Turn, session: Session): Promise<boolean | undefined> {
    const { probe = this.lastMarkedUrl } = session;
    if (!probe) return undefined;
    try {
      return await this.method.showsSuccess(turn, session, probe, (url) => this.endsSession(url, turn));
    } catch (error) {
      if (error instanceof SiteTrouble || error instanceof UserError)
        return turn.isOver ? handBack(turn, 0) : undefined;
      throw error;
    }
  }

  /** False if there is no session above `stale`. With `claim`, this turn must then make it. */
  private async adoptNewer(turn: Turn, stale: number, claim: boolean): Promise<boolean> {
    const answer = await this.store.ask(turn.lease.token, stale, claim);
    if (answer.verdict === 'wait') handBack(turn, answer.ms);
    if (answer.verdict !== 'newer') return false;
    this.held.set(turn, answer);
    turn.useCookies({ session: answer.number, source: this.stamp, cookies: answer.session.cookies });
    turn.webStorage = answer.session.storage;
    return true;
  }

  /** Leaves the turn with a session above `stale`. True if it logged in for that. */
  private async renew(turn: Turn, stale: number, wanted: string, isFutile = false): Promise<boolean> {
    const { token } = turn.lease;
    const { signIn } = this.method;
    if (await this.adoptNewer(turn, stale, signIn !== undefined)) {
      const held = this.held.get(turn);
      return held?.session.stamp === this.stamp ? false : this.renew(turn, held?.number ?? stale, wanted);
    }
    if (!signIn) {
      this.expired = { number: stale, forgottenAt: performance.now() + EXPIRY_REMEMBERED_MS };
      throw new NeedsBrowser();
    }
    try {
      if (isFutile)
        throw new UserError('each session ends at once. Check that login.success matches every logged-in page');
      await this.store.keep(token, stale + 1, { ...(await signIn(turn, wanted)), stamp: this.stamp });
    } catch (error) {
      if (error instanceof TurnOver || error instanceof FrontierError) throw error;
      const tries = error instanceof SiteTrouble ? turn.settings.retries + 1 : 1;
      const trouble = `The login failed: ${messageOf(error)}.`;
      await this.store.fail(token, { trouble, tries, waitMs: FIRST_RETRY_MS });
      handBack(turn, 0);
    }
    return (await this.adoptNewer(turn, stale, false)) || handBack(turn, 0);
  }
}
