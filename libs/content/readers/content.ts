import type { PageRecord, UnreadableReason } from '../../model/index.ts';
import type { Article, MarkdownOptions, MarkdownPage } from '../article/index.ts';
import type { Document } from '../document/index.ts';
import type { BodyMetadata } from '../metadata/metadata.ts';
import type { PageAnchors, PageLink } from '../parse/index.ts';
import { detach, tidy } from '../parse/source.ts';

const MAX_SHORT_TEXT = 1000;

/** A stored page, as a reader is given it. */
export interface ContentSource {
  readonly record: Pick<PageRecord, 'url' | 'contentType' | 'title' | 'readAs' | 'rendered'> & {
    readonly truncated?: boolean;
  };
  readonly headers: ReadonlyMap<string, readonly string[]>;
  /** Decompressed. */
  readonly body: Buffer;
  /** Only the title and the links will be asked for, which a reader may find faster than all the text. */
  readonly linksOnly?: boolean;
}

interface LinkOptions {
  /** Also what the page needs to display. */
  readonly assets?: boolean;
  /** The links' anchors and cautions are not wanted. After `article`, such links cost no pass over the page. */
  readonly urlsOnly?: boolean;
}

/** What a page says. No part is computed before it is asked for, and a part that its media type lacks is empty. */
export interface PageContent {
  readonly title: string | null;
  /** Set for a document that could not be read. All its parts are then empty. */
  readonly unreadable?: UnreadableReason;
  /** The main text, with its language and description. */
  article(): Article | undefined;
  /** Distinct by URL, in the page's order, of any scheme. */
  links(options?: LinkOptions): readonly PageLink[];
  anchors(): PageAnchors | undefined;
  markdown(options?: MarkdownOptions): Promise<MarkdownPage | undefined>;
  /** What the body says of itself. `StoredMetadata` adds what the headers and robots.txt say. */
  metadata(): Promise<BodyMetadata | undefined>;
  /** The tree that CSS selectors search. */
  document(): Promise<Document | undefined>;
}

export type ContentPart = Exclude<keyof PageContent, 'title' | 'unreadable'>;

/** Opens a page of one media type and gives the parts that it has. It may wait, as for work on another thread. */
export type ContentReader = (source: ContentSource) => Partial<PageContent> | Promise<Partial<PageContent>>;

/** Repeated headers are joined, as the crawl joined them when it fetched the page. */
export const contentTypeOf = ({ headers }: ContentSource): string | undefined =>
  headers.get('content-type')?.join(', ');

/** A title or the like: one line of bounded length, or null for none. */
export const shortText = (text = ''): string | null =>
  detach(tidy(text.replace(/\p{Cc}/gu, ' '), MAX_SHORT_TEXT)) || null;

/** Computes a value at the first call, and keeps it. */
export function lazy<T extends object | string>(compute: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= compute();
    return value;
  };
}
