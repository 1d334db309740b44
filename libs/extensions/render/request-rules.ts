// Which of a page's own requests may go out at all. robots.txt and the guard come after these.
import type { Settings } from '../../config/index.ts';
import { hostOf, isHttp } from '../../model/index.ts';
import { harmOf } from '../actions/index.ts';
import type { BrowserRequest } from './browser/contract.ts';

const MAX_REQUEST_BODY = 1024 * 1024;
const METHODS = ['GET', 'HEAD', 'POST', 'OPTIONS'] as const;
const FOR_DISPLAY = new Set(['Image', 'Media', 'Font', 'TextTrack', 'Manifest', 'Prefetch']);
/** Reports bring the page nothing, and a stream of events never ends. */
const NEVER_FETCHED = new Set(['Ping', 'CSPViolationReport', 'EventSource', 'WebSocket']);
const CHANGING_METHOD = /^(put|patch|delete)$/i;
/** The fetcher writes these, and a 304 would leave nothing to archive. */
const OWN_HEADERS = /^(host|connection|content-length|accept-encoding|user-agent|if-none-match|if-modified-since)$/;

export type AllowedRequest = BrowserRequest & { readonly method: (typeof METHODS)[number] };

/** Frameworks pass these off as a POST, and a GraphQL mutation is one. */
function changesByPost({ headers, body }: BrowserRequest): boolean {
  const text = body?.toString('latin1') ?? '';
  const named = headers['x-http-method-override'] ?? /(?:^|&)_method=(\w+)/.exec(text)?.[1] ?? '';
  return CHANGING_METHOD.test(named) || /"query"\s*:\s*"(?:\s|\\n)*mutation\b/.test(text);
}

export function isAllowed(request: BrowserRequest, settings: Settings): request is AllowedRequest {
  const { url, method, type, body, headers } = request;
  if (!isHttp(url) || !METHODS.some((allowed) => allowed === method) || NEVER_FETCHED.has(type)) return false;
  const isForDisplay = FOR_DISPLAY.has(type) || headers['sec-purpose']?.includes('prefetch');
  if (isForDisplay && !settings.assets && !settings.screenshots) return false;
  // A POST for a frame's document is a form being sent.
  if (method === 'POST' && (type === 'Document' || changesByPost(request))) return false;
  if ((body?.length ?? 0) > MAX_REQUEST_BODY || settings.block.includes(hostOf(url))) return false;
  return harmOf(url, settings) === undefined;
}

/** A login sends forms and mutations, with their tokens. What it only reads meets the rules of any page. */
export function isAllowedInLogin(request: BrowserRequest, settings: Settings): request is AllowedRequest {
  const { url, method, type } = request;
  const isStep = type === 'Document' || (method === 'POST' && !NEVER_FETCHED.has(type));
  if (!isStep) return isAllowed(request, { ...settings, assets: false, screenshots: false });
  return isHttp(url) && !settings.block.includes(hostOf(url));
}

export const headersToSend = ({ headers }: BrowserRequest): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OWN_HEADERS.test(name)));
