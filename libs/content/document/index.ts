/** A body as text and as a cheerio tree, each made when it is first asked for. Importing this loads cheerio. */
import { type CheerioAPI, load } from 'cheerio';
import { resolveLink } from '../../model/index.ts';
import { decodeText, sniffEncoding } from '../parse/index.ts';

export { MAX_BLOCKING_MS, TimeLimitError, withinTime } from './time-limit.ts';

export type Selection = ReturnType<ReturnType<CheerioAPI['root']>['find']>;

type Headers = ReadonlyMap<string, readonly string[]>;

export class Document {
  readonly url: string;
  private readonly body: Buffer;
  private readonly contentType: string | undefined;
  private sniffedCharset: string | undefined;
  private decodedText: string | undefined;
  private tree: CheerioAPI | undefined;
  private isTreeLent = false;
  private base: string | undefined;

  constructor(url: string, body: Buffer, headers: Headers) {
    this.url = url;
    this.body = body;
    this.contentType = headers.get('content-type')?.join(', ');
  }

  get charset(): string {
    // JSON is UTF-8, whatever a `<meta>` in one of its strings says.
    if (/^[^;]*[/+]json\s*$/i.test(this.contentType ?? '')) return 'utf-8';
    this.sniffedCharset ??= sniffEncoding(this.body, this.contentType).charset;
    return this.sniffedCharset;
  }

  get text(): string {
    this.decodedText ??= decodeText(this.body, this.charset);
    return this.decodedText;
  }

  /** The tree, for a caller who may keep it. */
  get $(): CheerioAPI {
    this.isTreeLent = true;
    return this.built();
  }

  find(selector: string): Selection {
    return this.built().root().find(selector);
  }

  resolve(href: string): string | undefined {
    this.base ??= resolveLink(this.find('base[href]').attr('href') ?? '', this.url) ?? this.url;
    return resolveLink(href, this.base, this.charset);
  }

  /**
   * Ends the use of what `find` gave. cheerio makes a class for each tree, which keeps it until a full garbage
   * collection, and that costs as much as building it.
   */
  release(): void {
    if (this.isTreeLent) return;
    this.tree?.root().empty();
    this.tree = undefined;
  }

  /** As a browser with scripting off builds it, so that a selector copied from one matches. */
  private built(): CheerioAPI {
    const isXml = /^\s*(?!application\/xhtml)[^;]*[/+]xml\s*(;|$)/i.test(this.contentType ?? '');
    this.tree ??= load(this.text, isXml ? { xml: true } : { scriptingEnabled: false });
    return this.tree;
  }
}

let last: { readonly body: Buffer; readonly document: Document } | undefined;

function releaseLast(): void {
  last?.document.release();
  last = undefined;
}

/**
 * The login, the rules and the plug-ins read a page one after another, and share one tree. That takes many times
 * the page's memory, so only the last is kept, and only until the event loop's next round. What `find` gives must
 * therefore be used with no wait in between.
 */
export function documentOf(url: string, body: Buffer, headers: Headers): Document {
  if (last?.body === body) return last.document;
  if (!last) setImmediate(releaseLast);
  releaseLast();
  last = { body, document: new Document(url, body, headers) };
  return last.document;
}
