// What the browser is asked to do, and what it asks in return. It knows nothing of crawls.
import type { Cookie, WebStorage } from '../../../http/cookies/index.ts';
import type { FailReason } from '../../../model/index.ts';
import type { Snapshot } from './agent-contract.ts';

export interface BrowserRequest {
  readonly url: string;
  readonly method: string;
  /** By lower-case name, the browser's cookies among them. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | undefined;
  /** Chromium's word for what it is wanted as, such as `Script` or `XHR`. */
  readonly type: string;
}

export interface BrowserResponse {
  readonly status: number;
  readonly headers: ReadonlyMap<string, readonly string[]>;
  /** Decompressed. */
  readonly content: Buffer;
}

/** All the network that a page has. */
export interface PageNetwork {
  /** Undefined refuses the request. It never rejects. */
  answer(request: BrowserRequest): Promise<BrowserResponse | undefined>;
  /** How long requests have been held back for a Crawl-delay. The page's deadline moves by as much. */
  readonly heldMs: number;
}

export interface RenderJob {
  readonly url: string;
  /** A tab serves one owner in its life, so no storage passes from one to another. */
  readonly owner: string;
  readonly document: BrowserResponse;
  readonly network: PageNetwork;
  readonly userAgent: string;
  readonly cookies: readonly Cookie[];
  /** A login's. */
  readonly storage: WebStorage | undefined;
  readonly waitFor: string | undefined;
  readonly takesScreenshot: boolean;
  /** It is to load what its links need when they are clicked, so that its archive can be browsed. */
  readonly prefetchesLinks?: boolean;
  readonly timeoutMs: number;
  readonly maxLength: number;
  /** Drops the page, and rejects with the signal's reason. */
  readonly signal: AbortSignal;
}

export interface RenderedPage extends Snapshot {
  readonly kind: 'page';
  readonly looksEmpty: boolean;
  /** It was taken as it was, at its deadline or at the limit of scrolling. */
  readonly isUnfinished: boolean;
  readonly screenshot: Buffer | undefined;
}

export interface ScriptRedirect {
  readonly kind: 'redirect';
  readonly location: string;
}

export type Rendering = (RenderedPage | ScriptRedirect) & {
  /** As the browser had them, since it may refuse or respell some of those that it is given. */
  readonly cookiesBefore: readonly Cookie[];
  readonly cookiesAfter: readonly Cookie[];
};

export type RenderFault = Extract<FailReason, 'render-timeout' | 'tab-crashed' | 'browser-died'>;

export class RenderError extends Error {
  readonly reason: RenderFault;

  constructor(reason: RenderFault, detail: string) {
    super(detail);
    this.reason = reason;
  }
}
