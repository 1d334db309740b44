import '@exodus/bytes/encoding.js'; // Gives the next import its multi-byte encoders.
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { isHttp, originOf } from './parts.ts';

const UTF8_QUERIES = new Set(['utf-8', 'utf-16le', 'utf-16be', 'replacement']);
const ESCAPED_IN_QUERY = ` "#'<>`;

/**
 * Resolves `href` as a browser does on a page in `charset`, and drops the fragment and any user:password.
 * Undefined when it is no URL.
 */
export function resolveLink(href: string, base: string, charset = 'utf-8'): string | undefined {
  const url = hasHugeHost(href) ? null : URL.parse(href, /^https?:\/\//.test(href) ? undefined : base);
  if (!url) return undefined;
  if (url.username || url.password) {
    url.username = '';
    url.password = '';
  }
  if (!UTF8_QUERIES.has(charset) && isHttp(url.href)) {
    const query = writtenQuery(href);
    if (/[^\0-\x7f]/.test(query)) url.search = percentEncodeAfterEncoding(charset, query, ESCAPED_IN_QUERY);
  }
  return before('#', url.href);
}

/** A path and query that the URL standard leaves as they are, but for dot segments. */
const PLAIN = /^(?!\/\/)[\w\-.~!$&()*+,;=@%/]+(?:\?[\w\-.~!$&()*+,;=@%/:?]*)?$/;
const DOT_SEGMENT = /(?:^|\/)(?:\.|%2e)/i;

/**
 * `resolveLink` for the many links of one page: plain ones are joined to the base without the URL parser.
 * What it gives shares no memory with `href`.
 */
export function linkResolver(base: string, charset?: string): (href: string) => string | undefined {
  const page = resolveLink(base, base);
  if (page === undefined || !isHttp(page)) return (href) => resolveLink(href, base, charset);
  const origin = originOf(page);
  const folder = page.slice(0, before('?', page).lastIndexOf('/') + 1);
  return (href) => {
    if (href.startsWith('#')) return page;
    let target = before('#', href);
    let prefix = target.startsWith('/') ? origin : folder;
    while (target.startsWith('../') && prefix.length > origin.length + 1) {
      target = target.slice(3);
      prefix = prefix.slice(0, prefix.lastIndexOf('/', prefix.length - 2) + 1);
    }
    return PLAIN.test(target) && !DOT_SEGMENT.test(target)
      ? [prefix, target].join('')
      : resolveLink(href, base, charset);
  };
}

/** Twice what DNS allows. Punycode takes time quadratic in a name's length. */
const MAX_HOST = 512;
const AUTHORITY = /^[\0- ]*(?:(?:https?|wss?|ftp|file):[/\\]*|[/\\]{2,})([^/\\?#]*)/i;

function hasHugeHost(href: string): boolean {
  if (href.length <= MAX_HOST) return false;
  const authority = AUTHORITY.exec(href.replace(/[\t\n\r]/g, ''))?.[1]?.trimEnd() ?? '';
  return authority.length - authority.lastIndexOf('@') - 1 > MAX_HOST;
}

/** The query with its `?`, less the white space and controls that the URL parser drops. */
function writtenQuery(href: string): string {
  let end = href.length;
  while (end > 0 && href.charCodeAt(end - 1) <= 0x20) end--;
  const target = before('#', href.slice(0, end));
  return target.slice(before('?', target).length).replace(/[\t\n\r]/g, '');
}

function before(mark: string, text: string): string {
  const at = text.indexOf(mark);
  return at < 0 ? text : text.slice(0, at);
}
