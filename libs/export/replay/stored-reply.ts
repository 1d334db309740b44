// A stored response as the browser gets it.
import type { OutgoingHttpHeaders } from 'node:http';
import { collect, sliceChunks } from '../../base/bytes/index.ts';
import { isHtml, mediaTypeOf, refreshTarget } from '../../content/index.ts';
import {
  MAX_REWRITTEN_BYTES,
  type Rewriting,
  rewriteCss,
  rewriteHtml,
  rewriteImports,
} from '../../content/rewrite/index.ts';
import { resolveLink } from '../../model/index.ts';
import { type HttpMessage, readStoredMessage, streamContent } from '../../storage/index.ts';
import { type Addresses, type DatedUrl, isAbsolute, PAGE_SCRIPT_TAG } from './addresses.ts';
import type { StoredCopy } from './copies.ts';
import { archivedHeaders } from './policy.ts';
import { type Reply, redirectTo } from './reply.ts';

export interface Asked extends DatedUrl {
  readonly addresses: Addresses;
  readonly isFromScript: boolean;
  readonly range: string | undefined;
}

/** Any other header could send the browser elsewhere, or speaks of the live connection. */
const KEPT_HEADERS = /^(?:content-(?:type|language|disposition|range)|date|etag|last-modified)$/;
/** Scripts read these, as to find a list's next page. */
const KEPT_FOR_SCRIPTS = /^(?:link|x-(?!frame-options|dns-prefetch|content-type-options|weft-)[\w-]+)$/;
const SCRIPT_TYPE = /(?:java|ecma)script/;

function headersOf({ headers }: HttpMessage, copy: StoredCopy, asked: Asked): OutgoingHttpHeaders {
  const { addresses, url, time, isFromScript } = asked;
  const replayed = (target: string | undefined): string | undefined =>
    target && /^https?:/.test(target) ? addresses.replayed({ url: target, time }) : undefined;
  const kept: OutgoingHttpHeaders = { 'memento-datetime': new Date(copy.at).toUTCString() };
  for (const [name, values] of headers) {
    if (!KEPT_HEADERS.test(name) && !(isFromScript && KEPT_FOR_SCRIPTS.test(name))) continue;
    const value = values.join(', ').replace(/[^\t -~\x80-\xff]/g, '');
    kept[name] =
      name === 'link' ? value.replace(/(?<=<)[^<>]+/g, (link) => addresses.retarget(link, asked) ?? link) : value;
  }
  if (isFromScript) kept['access-control-expose-headers'] = Object.keys(kept).join(', ');
  const written = Buffer.from(headers.get('location')?.[0] ?? '', 'latin1').toString();
  const location = written && replayed(resolveLink(written, url) && new URL(written, url).href);
  const refresh = headers.get('refresh')?.[0] ?? '';
  const refreshesTo = replayed(refreshTarget(refresh, url));
  return {
    ...kept,
    ...(location && { location }),
    ...(refreshesTo && { refresh: `${Number.parseInt(refresh, 10) || 0}; url=${refreshesTo}` }),
  };
}

/** Gives a body with its absolute URLs leading into the replay, and its Content-Type. */
type Rewriter = (body: Buffer, rewriting: Rewriting) => { body: Buffer; contentType: string | undefined };

function rewriterFor(type: string | null, { isFromScript }: Asked): Rewriter | undefined {
  if (isFromScript || type === null) return undefined;
  if (type === 'text/css') return (body, rewriting) => ({ body: rewriteCss(body, rewriting), contentType: type });
  if (SCRIPT_TYPE.test(type)) {
    return (body, rewriting) => ({ body: rewriteImports(body, rewriting), contentType: rewriting.contentType });
  }
  if (!isHtml(type) && type !== 'image/svg+xml') return undefined;
  return (original, rewriting) => {
    const { body, charset } = rewriteHtml(original, { ...rewriting, prologue: isHtml(type) ? PAGE_SCRIPT_TAG : '' });
    return { body, contentType: `${type}; charset=${charset}` };
  };
}

/** One range of a body of known length, as browsers ask for media. Any other `Range` gets the whole. */
function ranged(reply: Reply, content: AsyncIterable<Buffer>, length: number, range = ''): Reply {
  const headers = { ...reply.headers, 'accept-ranges': 'bytes' };
  const [, first, last] = (reply.status === 200 && /^bytes=(?!-$)(\d*)-(\d*)$/.exec(range)) || [];
  if (first === undefined) return { ...reply, headers: { ...headers, 'content-length': length }, body: content };
  const start = first ? Number(first) : Math.max(0, length - Number(last));
  const end = first && last ? Math.min(length, Number(last) + 1) : length;
  if (start >= end) return { status: 416, headers: { ...headers, 'content-range': `bytes */${length}` } };
  return {
    status: 206,
    headers: { ...headers, 'content-range': `bytes ${start}-${end - 1}/${length}`, 'content-length': end - start },
    body: sliceChunks(content, start, end),
  };
}

/** It may throw UnreadableRecord and UndecodableBody. */
export async function storedReply(copy: StoredCopy, asked: Asked): Promise<Reply> {
  const { addresses, url, time } = asked;
  const message = await readStoredMessage(copy.folder, copy);
  if (!message) return redirectTo(addresses.replayed({ url: copy.location ?? url, time }));
  const { status, headers, body } = message;
  const contentType = headers.get('content-type')?.join();
  const type = copy.contentType ?? mediaTypeOf(contentType, Buffer.alloc(0));
  const isPdf = type === 'application/pdf';
  const reply = {
    status,
    headers: {
      ...headersOf(message, copy, asked),
      ...archivedHeaders(addresses, type),
      ...(isPdf && { 'content-type': type }),
    },
  };
  const rewrite = status !== 206 && rewriterFor(type, asked);
  const whole = rewrite && (await collect(await streamContent(copy, message), MAX_REWRITTEN_BYTES));
  if (whole && whole.length < MAX_REWRITTEN_BYTES) {
    const mapUrl: Rewriting['mapUrl'] = (reference) =>
      isAbsolute(reference.written) ? addresses.replayed({ url: reference.url, time }) : undefined;
    const rewritten = rewrite(whole, { url, contentType, mapUrl });
    return {
      status,
      headers: { ...reply.headers, 'content-type': rewritten.contentType ?? type ?? '' },
      body: rewritten.body,
    };
  }
  const content = await streamContent(copy, message);
  return headers.has('content-encoding')
    ? { ...reply, body: content }
    : ranged(reply, content, body.length, asked.range);
}
