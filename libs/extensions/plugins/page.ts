// Between the worker's visit and the page that a plug-in sees. What a plug-in gives is checked here, where a mistake
// can still fail its page alone.

import { STATUS_CODES, validateHeaderName, validateHeaderValue } from 'node:http';
import { documentOf } from '../../content/document/index.ts';
import { lazy } from '../../content/readers/index.ts';
import type { Response } from '../../http/fetch/index.ts';
import { hostOf, pathOf, resolveLink } from '../../model/index.ts';
import type { FoundLink, RequestOptions, Visit, VisitChange } from '../../pipeline/index.ts';
import type { Page, PageChange } from './contract.ts';

/** Content that is too large for Weft's own steps is read only for a plug-in that asks for it. */
function contentOf({ content = Buffer.alloc(0), wholeContent }: Visit): Buffer {
  return content.length > 0 && wholeContent && wholeContent.length > content.length ? wholeContent.read() : content;
}

export function pageOf(visit: Visit): Page {
  const { entry, response, record, links } = visit;
  const { url, depth, seed, via } = entry;
  const headers = response?.headers ?? new Map<string, string[]>();
  const content = lazy(() => contentOf(visit));
  const document = lazy(() => documentOf(url, content(), headers));
  return {
    url,
    depth,
    seed,
    via,
    status: response?.status ?? null,
    headers: Object.fromEntries([...headers].map(([name, values]) => [name, values.join(', ')])),
    contentType: record.contentType ?? null,
    get bytes() {
      return content();
    },
    get text() {
      return document().text;
    },
    get $() {
      return document().$;
    },
    fields: structuredClone(record.fields ?? {}),
    get links() {
      return links.flatMap((link) => (link.refusal ? [] : link.url));
    },
  };
}

function checked(headers: Readonly<Record<string, string>> = {}): [string, string][] {
  return Object.entries(headers).map(([name, value]) => {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return [name.toLowerCase(), String(value)];
  });
}

const withHeaders = (request: RequestOptions, headers: Readonly<Record<string, string>>): RequestOptions => ({
  ...request,
  headers: { ...request.headers, ...Object.fromEntries(checked(headers)) },
});

function responseOf(url: string, given: NonNullable<PageChange['response']>): Response {
  const { status = 200 } = given;
  if (!Number.isInteger(status) || status < 200 || status > 599) throw new Error(`${status} is not an HTTP status`);
  const body = Buffer.from(given.body);
  const headers = new Map(checked(given.headers).filter(([name]) => !/^(content|transfer)-encoding$/.test(name)));
  if (typeof given.body === 'string') {
    headers.set('content-type', `${headers.get('content-type')?.split(';', 1)[0] ?? 'text/html'}; charset=utf-8`);
  }
  const lines = [...headers.set('content-length', String(body.length))].map(([name, value]) => `${name}: ${value}\r\n`);
  return {
    kind: 'response',
    status,
    headers: new Map([...headers].map(([name, value]) => [name, [value]])),
    requestHead: Buffer.from(`GET ${pathOf(url)} HTTP/1.1\r\nhost: ${hostOf(url)}\r\n\r\n`),
    head: Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1'),
    body,
    truncated: null,
    address: '',
    startedAt: Date.now(),
    ms: 0,
  };
}

/** A link that is kept keeps what it carries, and one that is dropped gets its reason. */
function linksOf({ entry, links }: Visit, given: readonly string[], plugin: string): FoundLink[] {
  if (!Array.isArray(given)) throw new Error('links must be a list of URLs');
  const wanted = new Set(given.flatMap((href) => resolveLink(String(href), entry.url) ?? []));
  const open = new Set(links.flatMap(({ url, refusal }) => (refusal ? [] : url)));
  const old = links
    .filter(({ url, refusal }) => !(refusal && wanted.has(url)))
    .map(
      (link): FoundLink =>
        link.refusal || wanted.has(link.url) ? link : { ...link, refusal: { reason: 'plugin', detail: plugin } },
    );
  return [...old, ...[...wanted].filter((url) => !open.has(url)).map((url) => ({ url }))];
}

export function changeOf(
  result: unknown,
  visit: Visit,
  plugin: string,
  isBeforeDownload: boolean,
): VisitChange | undefined {
  if (result === undefined || result === null) return undefined;
  const keys = ['fields', 'skip', ...(isBeforeDownload ? ['headers', 'response'] : ['links'])];
  const stray = typeof result === 'object' ? Object.keys(result).find((key) => !keys.includes(key)) : typeof result;
  if (stray) throw new Error(`it returned ${stray}, where this step may return { ${keys.join(', ')} }`);
  const { fields, links, skip, headers, response }: PageChange = result;
  if (skip) {
    const outcome = { outcome: 'skipped', reason: 'plugin', detail: `${plugin}: ${skip}` } as const;
    return { response: undefined, content: undefined, warc: [], links: [], outcome };
  }
  if (fields && (typeof fields !== 'object' || Array.isArray(fields))) throw new Error('fields must be an object');
  return {
    ...(fields && { record: { fields: JSON.parse(JSON.stringify({ ...visit.record.fields, ...fields })) } }),
    ...(links && { links: linksOf(visit, links, plugin) }),
    ...(headers && { request: withHeaders(visit.request, headers) }),
    ...(response && { response: responseOf(visit.entry.url, response) }),
  };
}
