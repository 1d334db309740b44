// Takes a fetched page through the browser, and says what that changes of its visit.
import { backOffMs, type Trouble } from '../../frontier/index.ts';
import type { Response } from '../../http/fetch/index.ts';
import { hostOf, type Outcome, type QueueEntry, resolveLink, shortDetail, withRoute } from '../../model/index.ts';
import {
  changed,
  diagnoseBotCheck,
  type FoundLink,
  readPage,
  redirectTo,
  type Turn,
  type Visit,
  withoutBotCheck,
} from '../../pipeline/index.ts';
import { RenderError, type RenderedPage, type Rendering, type RenderJob } from './browser/contract.ts';
import { withoutCookies } from './hand-over.ts';
import { PageRequests, type SharedByPages } from './page-requests.ts';
import type { Loaded } from './records.ts';

/** It outranks the charset of the response's headers, for every reader of the DOM. */
const BYTE_ORDER_MARK = '\ufeff';

export interface RenderContext extends SharedByPages {
  readonly owner: string;
  render(job: RenderJob): Promise<Rendering>;
}

export interface RenderedVisit {
  readonly visit: Visit;
  /** Undefined if the page failed, or is to be tried again. */
  readonly loaded?: Loaded;
}

function retryOrFail({ attempts = 0 }: QueueEntry, trouble: Trouble, { settings }: Turn): Outcome {
  if (attempts >= settings.retries) return { outcome: 'failed', ...trouble };
  return { outcome: 'deferred', reason: trouble.reason, waitMs: backOffMs(attempts), costsAttempt: true };
}

const linkTo = (href: string): FoundLink[] => {
  const url = resolveLink(href, href);
  return url ? [{ url: withRoute(url, href) }] : [];
};

/** The page's links are those of its DOM and of its HTML. */
function withDom(visit: Visit, page: RenderedPage, dom: Buffer, turn: Turn): Visit {
  const shown = changed(visit, { content: dom, wholeContent: undefined, links: [] });
  const { links = [], record } = readPage(shown, turn) ?? {};
  const inDom = new Set(links.map(({ url }) => url));
  const others = [...visit.links, ...page.opened.flatMap(linkTo)].filter(({ url }) => !inDom.has(url));
  const { charset, declaredCharset, ...ofDom } = record ?? {};
  return changed(shown, {
    links: [...links, ...others],
    record: { ...ofDom, rendered: true },
  });
}

function afterRendering(visit: Visit, rendering: Rendering, requests: PageRequests, turn: Turn): RenderedVisit {
  const { entry } = visit;
  const { resources, pause, trouble } = requests;
  if (rendering.kind === 'redirect') {
    const [target] = linkTo(rendering.location);
    return { visit: changed(visit, target && redirectTo(entry, target.url)), loaded: { resources } };
  }
  const isLastTry = (entry.attempts ?? 0) >= turn.settings.retries;
  const lack = rendering.looksEmpty ? (pause ?? trouble) : !isLastTry && pause;
  if (lack) return { visit: changed(visit, { outcome: retryOrFail(entry, lack, turn) }) };
  const dom = Buffer.from(BYTE_ORDER_MARK + rendering.html);
  const isCut =
    rendering.isCut || rendering.isUnfinished || requests.isCut || requests.lacksOwnData || pause !== undefined;
  const detail = rendering.looksEmpty && requests.refusal;
  const record = {
    ...((isCut || detail) && { renderCut: true as const }),
    ...(detail && { detail: shortDetail(detail) }),
  };
  return {
    visit: changed(withDom(visit, rendering, dom, turn), { record, failedLoad: trouble?.detail }),
    loaded: { dom, screenshot: rendering.screenshot, resources },
  };
}

/** The page's scripts have put up a bot check. The cookies that they set are not kept. */
async function afterBotCheck(
  visit: Visit,
  response: Response,
  { reason, detail }: Trouble,
  turn: Turn,
): Promise<RenderedVisit> {
  const trouble = { reason, detail: `${detail}, once rendered` };
  await turn.reportIncident(trouble, response);
  return { visit: changed(visit, { ...withoutBotCheck(response), outcome: retryOrFail(visit.entry, trouble, turn) }) };
}

export async function renderPage(
  visit: Visit,
  response: Response,
  html: Buffer,
  turn: Turn,
  context: RenderContext,
): Promise<RenderedVisit> {
  const { entry } = visit;
  const { status, headers } = response;
  const { settings, jar } = turn;
  const requests = new PageRequests(entry, turn, context);
  const contentType = `text/html; charset=${visit.record.charset ?? 'utf-8'}`;
  const shownHeaders = new Map(withoutCookies(headers)).set('content-type', [contentType]);
  shownHeaders.delete('content-disposition');
  try {
    const rendering = await context.render({
      url: entry.url,
      owner: context.owner,
      document: { status, headers: shownHeaders, content: html },
      network: requests,
      userAgent: turn.userAgent,
      cookies: jar.all(),
      storage: turn.webStorage,
      waitFor: settings.waitFor,
      takesScreenshot: settings.screenshots,
      prefetchesLinks: settings.assets,
      timeoutMs: settings.timeout,
      maxLength: settings.maxBodySize,
      signal: requests.signal,
    });
    const botCheck = rendering.kind !== 'redirect' && diagnoseBotCheck(response, Buffer.from(rendering.html));
    if (botCheck) return await afterBotCheck(visit, response, botCheck, turn);
    jar.takeChanges(entry.url, rendering.cookiesBefore, rendering.cookiesAfter);
    return afterRendering(visit, rendering, requests, turn);
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const trouble = { reason: error.reason, detail: error.message };
    const isPagesFault = error.reason !== 'browser-died';
    const outcome: Outcome = isPagesFault ? { outcome: 'failed', ...trouble } : retryOrFail(entry, trouble, turn);
    return { visit: changed(visit, { outcome }) };
  } finally {
    await requests.close();
  }
}

/** A shell's neighbours are mostly shells, so they are spared the way through a plain worker. */
export function withLinksForBrowser(visit: Visit): Visit {
  const host = hostOf(visit.entry.url);
  const isNeighbour = ({ url, carries }: FoundLink): boolean => !carries && hostOf(url) === host;
  return changed(visit, {
    links: visit.links.map((link) => (isNeighbour(link) ? { ...link, needsBrowser: true } : link)),
  });
}
