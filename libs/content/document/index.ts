/** A body as text and as a cheerio tree, each made when it is first asked for. Importing this loads cheerio. */
import { createContext, Script } from 'node:vm';
import { type CheerioAPI, load } from 'cheerio';
import { codeOf, formatDuration } from '../../base/index.ts';
import { resolveLink } from '../../model/index.ts';
import { decodeText, sniffEncoding } from '../parse/index.ts';

/** Half a lease, so that the process's other turns outlive the wait. */
export const MAX_BLOCKING_MS = 5000;

export type Selection = ReturnType<ReturnType<CheerioAPI['root']>['find']>;

type Headers = ReadonlyMap<string, readonly string[]>;

export class Document {
  readonly url: string;
  readonly #content: Buffer;
  readonly #contentType: string | undefined;
  #charset: string | undefined;
  #text: string | undefined;
  #tree: CheerioAPI | undefined;
  #base: string | undefined;

  constructor(url: string, content: Buffer, headers: Headers) {
    this.url = url;
    this.#content = content;
    this.#contentType = headers.get('content-type')?.join(', ');
  }

  get charset(): string {
    this.#charset ??= sniffEncoding(this.#content, this.#contentType).charset;
    return this.#charset;
  }

  get text(): string {
    this.#text ??= decodeText(this.#content, this.charset);
    return this.#text;
  }

  /** Built as a browser with scripting off builds it, so that a selector copied from one matches. */
  get $(): CheerioAPI {
    const isXml = /^\s*(?!application\/xhtml)[^;]*[/+]xml\s*(;|$)/i.test(this.#contentType ?? '');
    this.#tree ??= load(this.text, isXml ? { xml: true } : { scriptingEnabled: false });
    return this.#tree;
  }

  find(selector: string): Selection {
    return this.$.root().find(selector);
  }

  resolve(href: string): string | undefined {
    this.#base ??= resolveLink(this.find('base[href]').attr('href') ?? '', this.url) ?? this.url;
    return resolveLink(href, this.#base, this.charset);
  }
}

const documents = new WeakMap<Buffer, Document>();

/** The login, the rules and the plug-ins share one tree of a page, which goes when its body does. */
export function documentOf(url: string, content: Buffer, headers: Headers): Document {
  const document = documents.get(content) ?? new Document(url, content, headers);
  documents.set(content, document);
  return document;
}

export class TimeLimitError extends Error {}

const context = createContext({ work: undefined });
const call = new Script('work()');

/** Cuts off synchronous work, since a deeply nested page, a regular expression or a plug-in may never end. */
export function withinTime<T>(work: () => T, ms = MAX_BLOCKING_MS): T {
  context.work = work;
  try {
    return call.runInContext(context, { timeout: ms, displayErrors: false });
  } catch (error) {
    // The timeout's error belongs to the other context, and so is no instance of Error.
    const code = codeOf(error) ?? (error && typeof error === 'object' && 'code' in error && error.code);
    throw code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
      ? new TimeLimitError(`it ran for ${formatDuration(ms)} without a break`)
      : error;
  } finally {
    context.work = undefined;
  }
}
