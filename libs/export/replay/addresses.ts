// Where a replay shows each URL. It also runs in the browser.
//
// The viewer is at http://shop.localhost:8421/, and each archived origin gets a host below it, for each time:
// https://www.example.com/a is http://www.example.com.https.latest.shop.localhost:8421/a
// So relative URLs need no rewriting, and the browser keeps sites apart as it does on the web.

export const LATEST = 'latest';
/** On every archived origin. */
export const PAGE_SCRIPT_PATH = '/.weft/page.js';
export const PAGE_SCRIPT_TAG = `<script src="${PAGE_SCRIPT_PATH}"></script>`;

/** A URL as it was at a time: `latest`, or digits from the year on, in UTC. */
export interface DatedUrl {
  readonly url: string;
  readonly time: string;
}

const ARCHIVED_HOST = /^(.+)\.(https?)(?:-(\d+))?\.(latest|\d{14}|\d{17})\.([\w-]+\.localhost)$/;
const VIEWER_PATH = /^\/(latest|\d{14}|\d{17})\/(https?:\/\/.*)$/s;
/** An IPv6 address, with `_` for its brackets and `-` for its colons. */
const IPV6_LABEL = /^_([\da-f-]+)_$/;

export const timeLabelOf = (ms: number): string => new Date(ms).toISOString().replace(/\D/g, '');

/** A label without milliseconds stands for the end of its second. NaN if it names no time. */
export function timeOfLabel(time: string): number {
  if (time === LATEST) return Infinity;
  return Date.parse(
    time
      .padEnd(17, '9')
      .replace(/^(.{4})(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6.')
      .concat('Z'),
  );
}

function parsed(url: string, base?: string): URL | undefined {
  try {
    return new URL(url, base);
  } catch {
    return undefined;
  }
}

export class Addresses {
  /** As in `shop.localhost`. */
  readonly domain: string;
  /** The viewer's host, with the port by which the browser reaches it. */
  readonly host: string;

  /** `host` is the viewer's or an archived origin's. */
  constructor(host: string) {
    this.host = host.toLowerCase().split('.').slice(-2).join('.');
    this.domain = this.host.replace(/:\d+$/, '');
  }

  get viewer(): string {
    return `http://${this.host}`;
  }

  /** Every archived origin, as a Content-Security-Policy names them. */
  get archivedOrigins(): string {
    return `http://*.${this.host}`;
  }

  inViewer({ url, time }: DatedUrl): string {
    return `${this.viewer}/${time}/${url}`;
  }

  /** What a path of the viewer shows. */
  shownAt(path: string): DatedUrl | undefined {
    const [, time, written = ''] = VIEWER_PATH.exec(path) ?? [];
    const url = parsed(written)?.href;
    return time && url && !Number.isNaN(timeOfLabel(time)) ? { url, time } : undefined;
  }

  replayed({ url, time }: DatedUrl): string {
    const { protocol, hostname, port, pathname, search, hash } = new URL(url);
    const name = hostname.replace(/\.$/, '').replace(/[[\]]/g, '_').replaceAll(':', '-');
    return `http://${name}.${protocol.slice(0, -1)}${port && `-${port}`}.${time}.${this.host}${pathname}${search}${hash}`;
  }

  /** The other way. Undefined if the URL is none of this replay's. */
  original(replayed: string): DatedUrl | undefined {
    const { hostname = '', pathname, search, hash } = parsed(replayed) ?? {};
    const [, name = '', scheme, port, time, domain] = ARCHIVED_HOST.exec(hostname) ?? [];
    if (!time || domain !== this.domain || Number.isNaN(timeOfLabel(time))) return undefined;
    const host = name.replace(IPV6_LABEL, (_, address: string) => `[${address.replaceAll('-', ':')}]`);
    const url = parsed(`${scheme}://${host}${port ? `:${port}` : ''}${pathname}${search}${hash}`)?.href;
    return url === undefined ? undefined : { url, time };
  }

  /** Where a URL that a page has written leads in the replay. Undefined if it leads there as it is. */
  retarget(written: string, page: DatedUrl): string | undefined {
    const url = isAbsolute(written) ? parsed(written, page.url)?.href : undefined;
    if (url === undefined) return undefined;
    // A script may have joined the replay's host to a scheme or port of its own.
    const target = this.replayed(this.original(url) ?? { url, time: page.time });
    return target === written ? undefined : target;
  }

  /** Puts the original origins back into a query or a body that a script has made from its page's address. */
  withOriginalOrigins(text: string): string {
    if (!text.includes(this.domain)) return text;
    const originOf = (replayed: string): string => new URL(this.original(replayed)?.url ?? replayed).origin;
    const host = `[\\w.-]{1,253}\\.${this.domain}`;
    return text
      .replace(new RegExp(`http://${host}(?::\\d{1,5})?`, 'g'), originOf)
      .replace(new RegExp(`http%3A%2F%2F${host}(?:%3A\\d{1,5})?`, 'g'), (escaped) =>
        encodeURIComponent(originOf(decodeURIComponent(escaped))),
      );
  }
}

/** Whether a URL as it is written names its own host. */
export const isAbsolute = (written: string): boolean => /^\s*(?:https?:)?[/\\]{2}/i.test(written);
