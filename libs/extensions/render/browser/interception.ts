// Pauses each request of a tab, and answers it on behalf of the page that the tab shows.
import type { CDPSession } from 'playwright-core';
import type { BrowserRequest, BrowserResponse } from './contract.ts';
import { asBytes } from './cookies.ts';
import { requestName, type Traffic } from './traffic.ts';

/** The body is handed over whole and decompressed, and the browser has no connections to be told about. */
const DROPPED_HEADERS =
  /^(content-(encoding|length)|transfer-encoding|connection|alt-svc|nel|report(-to|ing-endpoints))$/;

/** Who answers a tab's requests. Undefined refuses one. */
export interface TabNetwork {
  readonly traffic: Traffic;
  /** For the tab's own next page. */
  navigate(request: BrowserRequest): BrowserResponse | Promise<BrowserResponse | undefined>;
  answer(request: BrowserRequest): Promise<BrowserResponse | undefined>;
}

interface PausedRequest {
  readonly requestId: string;
  readonly networkId?: string;
  readonly frameId: string;
  readonly resourceType: string;
  readonly request: {
    readonly url: string;
    readonly urlFragment?: string;
    readonly method: string;
    readonly headers: Readonly<Record<string, string>>;
    readonly postData?: string;
    readonly postDataEntries?: readonly { readonly bytes?: string }[];
  };
}

function requestOf({ request, resourceType }: PausedRequest): BrowserRequest {
  const { url, method, headers, postDataEntries } = request;
  const parts = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
  return {
    url,
    method,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), asBytes(value)])),
    body: parts && Buffer.concat(parts),
    type: resourceType,
  };
}

async function fulfil(session: CDPSession, requestId: string, response: BrowserResponse): Promise<void> {
  const kept = [...response.headers].filter(([name]) => !DROPPED_HEADERS.test(name));
  const lines = kept.flatMap(([name, values]) => values.map((value) => `${name}: ${value}`));
  await session.send('Fetch.fulfillRequest', {
    requestId,
    responseCode: response.status,
    // Chromium refuses a status that it has no phrase for.
    responsePhrase: 'Answered',
    binaryResponseHeaders: Buffer.from(lines.join('\0'), 'latin1').toString('base64'),
    body: response.content.toString('base64'),
  });
}

/** `current` gives the page that the tab shows. Between pages, every request is refused. */
export async function intercept(session: CDPSession, current: () => TabNetwork | undefined): Promise<void> {
  const { frameTree } = await session.send('Page.getFrameTree');
  const refuse = (requestId: string): Promise<unknown> =>
    session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }).catch(() => {});

  async function answer(paused: PausedRequest, load: TabNetwork): Promise<void> {
    const request = requestOf(paused);
    const isNavigation = request.type === 'Document' && paused.frameId === frameTree.frame.id;
    const response = isNavigation
      ? await load.navigate({ ...request, url: request.url + (paused.request.urlFragment ?? '') })
      : await load.answer(request);
    if (response) await fulfil(session, paused.requestId, response).catch(() => refuse(paused.requestId));
    else await refuse(paused.requestId);
  }

  session.on('Fetch.requestPaused', (paused) => {
    const load = current();
    const { requestId, networkId = requestId, request } = paused;
    if (!load) return void refuse(requestId);
    const name = requestName(request.method, request.url, request.postData);
    void load.traffic.whileAnswering(networkId, name, answer(paused, load));
  });
  session.on('Network.requestWillBeSent', ({ requestId, request }) => {
    current()?.traffic.start(requestId, requestName(request.method, request.url, request.postData));
  });
  session.on('Network.loadingFinished', ({ requestId }) => current()?.traffic.end(requestId));
  session.on('Network.loadingFailed', ({ requestId }) => current()?.traffic.end(requestId));
  await session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
  await session.send('Fetch.enable');
}
