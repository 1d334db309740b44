import { isIPv4, isIPv6 } from 'node:net';
import { hostOf, routeOf, withoutFragment } from '../model/index.ts';

export interface Seed {
  /** An href with no fragment. */
  readonly url: string;
  /** It was typed with no scheme. */
  readonly isSchemeless: boolean;
  /** Its host is an IP address or `localhost`. */
  readonly hasLiteralHost: boolean;
  /** A hash route such as `#/guide`, which `url` is without. */
  readonly route?: string;
}

export interface SeedProblem {
  /** One line with the text, the cause and the fix. */
  readonly problem: string;
}

const MAX_SEED_LENGTH = 16 * 1024;
const HTTPS_PORTS = ['443', '8443'];

const EXAMPLE = 'write one such as https://example.com/';
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
const WRAPPED = /^["'`<“”„«‘’‚](.*)["'`>“”»‘’][,;]?$/s;
/** `name:80` is a host and a port, unless the name is a scheme whose addresses are numbers. */
const OTHER_SCHEME = /^(?:(?:tel|sms|fax|callto):|(?!localhost:)[a-z][a-z\d+-]*:(?!\s|\d+(?:[/?#]|$)))/i;
/** Endings of file names that are no top-level domain. */
const FILE_NAME = /\.(txt|csv|tsv|lst|list|xlsx?|jsonl?|ya?ml|xml|html?|php|pdf|docx?|png|jpe?g|gif)$/;

/** Reads a seed as a person types or pastes it. A problem never shows a password. */
export function parseSeed(text: string): Seed | SeedProblem {
  const seed = text.length > MAX_SEED_LENGTH ? 'is too long for a URL: put one URL on each line' : seedOf(unwrap(text));
  return typeof seed === 'string' ? { problem: `${quote(withoutPassword(text.trim()))} ${seed}.` } : seed;
}

/** Hides whatever may be a password, even one whose characters make the URL unreadable. */
export function withoutPassword(text: string): string {
  const start = /^[^:@]*:\/\/|^mailto:/i.exec(text)?.[0].length ?? 0;
  const end = text.lastIndexOf('@');
  const isSecret = end > start && (text.slice(start, end).includes(':') || /\/\/[^/]*$/.test(text.slice(0, end)));
  return isSecret ? `${text.slice(0, start)}***${text.slice(end)}` : text;
}

/** A file's text, made short and safe for a terminal. */
export const quote = (text: string): string =>
  `"${text.slice(0, 80).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, ' ')}${text.length > 80 ? '…' : ''}"`;

function unwrap(text: string): string {
  const trimmed = text.replace(INVISIBLE, '').trim();
  const inner = WRAPPED.exec(trimmed)?.[1];
  // A spreadsheet triples the quotes of a cell that was typed in quotes.
  if (inner !== undefined) return (/^""(.*)""$/s.exec(inner)?.[1] ?? inner).trim();
  return trimmed.replace(/^["'“‘]|["”]$/g, '');
}

/** The seed, or what is wrong with it. */
function seedOf(text: string): Seed | string {
  if (/\p{Cc}|\ufffd/u.test(text)) return 'has characters that cannot be in a URL: type it again';
  if (/\s(https?:\/\/|www\.)|\/\s|\s\s/i.test(text)) return 'is more than a URL: give each URL by itself';
  if (/^https?:(?!\d+(\/|$))/i.test(text)) return checked(text, false);
  if (isIPv6(text)) return checked(`http://[${text}]`, true);

  const address = text.replace(/^\/\//, '');
  const authority = address.split(/[/?#\\]/, 1)[0] ?? '';
  if (/^(mailto:)?[^:@\s]+@[^:@\s]+$/i.test(authority)) return "is an e-mail address: give the site's URL instead";
  if (!authority.includes('@') && OTHER_SCHEME.test(address)) {
    return 'is not a web address: only http:// and https:// are crawled';
  }
  const port = /:(\d+)$/.exec(authority)?.[1];
  const seed = checked(`http://${address}`, true);
  if (typeof seed === 'string') return seed;
  const host = hostOf(seed.url);
  // The URL parser reads `12` and `3.5` as IP addresses.
  if (/^[/\\]/.test(address) || (isIPv4(host) && authority.split(':')[0] !== host)) return `is not a URL: ${EXAMPLE}`;
  if (FILE_NAME.test(host)) return 'looks like a file: give a URL, or a list of URLs with --seeds-file';
  if (!seed.hasLiteralHost && !port && !/\.[a-z][a-z\d-]+$/.test(host)) return `is not a URL: ${EXAMPLE}`;
  const isSecure = port ? HTTPS_PORTS.includes(port) : !seed.hasLiteralHost;
  if (!isSecure) return seed;
  return port ? checked(`https://${address}`, true) : { ...seed, url: `https${seed.url.slice('http'.length)}` };
}

function checked(href: string, isSchemeless: boolean): Seed | string {
  const url = URL.parse(href);
  if (url?.username || url?.password) return 'has a user name or password, which would be stored: leave them out';
  const host = url?.hostname ?? '';
  const hasLiteralHost = host === 'localhost' || host.startsWith('[') || isIPv4(host);
  // The URL parser lets commas and quotes into a host, and reads `https://https://a.com` as the host `https`.
  const isName = host.length <= 254 && /^[\w-]+(\.[\w-]+)*\.?$/.test(host) && !/^https?$/.test(host);
  if (!url || !(hasLiteralHost || isName)) return `is not a URL: ${EXAMPLE}`;
  const route = routeOf(url.href);
  return { url: withoutFragment(url.href), isSchemeless, hasLiteralHost, ...(route && { route }) };
}
