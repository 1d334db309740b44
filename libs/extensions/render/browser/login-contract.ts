// What the browser is asked to do for a login.
import type { LoginStep } from '../../../config/index.ts';
import type { Cookie, WebStorage } from '../../../http/cookies/index.ts';
import type { BrowserRequest, BrowserResponse, PageNetwork, RenderJob } from './contract.ts';

/** What a step types into one box. */
export interface Typing {
  readonly page: string;
  readonly text: string;
  readonly isPassword: boolean;
  readonly boxName: string | null;
}

/** Unlike a rendered page, a login may go from page to page. */
export interface LoginNetwork extends PageNetwork {
  /** Like `answer`, for the tab's own next page. */
  navigate(request: BrowserRequest): Promise<BrowserResponse | undefined>;
  /** Told before the text is in the page. */
  noteTyping(typing: Typing): void;
}

export interface LoginJob extends Pick<RenderJob, 'userAgent' | 'cookies' | 'storage' | 'maxLength' | 'signal'> {
  readonly url: string;
  /** Each `go` has a whole URL. */
  readonly steps: readonly LoginStep[];
  readonly network: LoginNetwork;
  /** For each step, and for the sign of success after the last. */
  readonly timeoutMs: number;
  /** A page that has come to rest with no sign of success is not waited for. */
  readonly givesUpAtRest: boolean;
  showsSuccess(url: string, html: string): boolean;
}

export interface LoginSuccess {
  readonly kind: 'success';
  readonly url: string;
  readonly cookiesBefore: readonly Cookie[];
  readonly cookiesAfter: readonly Cookie[];
  readonly storage: WebStorage;
}

export interface LoginFailure {
  readonly kind: 'failure';
  readonly url: string;
  /** The index of the step that could not be done. Undefined if it was success that did not show. */
  readonly step: number | undefined;
  readonly isTimeout: boolean;
}

export type LoginResult = LoginSuccess | LoginFailure;

export interface LoginBrowser {
  /** Rejects with a RenderError if the tab or the browser dies, or with the reason of the job's signal. */
  logIn(job: LoginJob): Promise<LoginResult>;
}
