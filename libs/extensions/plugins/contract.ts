// What plug-ins see and give. All of it is public, and docs/extending.md describes it.
import type { CheerioAPI } from 'cheerio';

/** A page, as far as the worker has come with it. */
export interface Page {
  readonly url: string;
  readonly depth: number;
  readonly seed: string;
  /** The page that led here. */
  readonly via: string | null;
  /** Null until the page is fetched. */
  readonly status: number | null;
  /** The response's, by lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  /** The media type, without parameters. */
  readonly contentType: string | null;
  /** The body, decompressed. */
  readonly bytes: Uint8Array;
  /** The body, decoded as a browser would. */
  readonly text: string;
  /** A cheerio tree, built when it is first used. */
  readonly $: CheerioAPI;
  readonly fields: Readonly<Record<string, unknown>>;
  /** The URLs that will be offered to the scope. */
  readonly links: readonly string[];
}

/** What a step may return. */
export interface PageChange {
  /** Added to the page's fields. They must be JSON. */
  readonly fields?: Readonly<Record<string, unknown>>;
  /** In place of the page's links. From `extract` on. */
  readonly links?: readonly string[];
  /** Why the page is not wanted. It is not stored, and leads nowhere. */
  readonly skip?: string;
  /** Added to the request. From `prefetch` and `fetch`. */
  readonly headers?: Readonly<Record<string, string>>;
  /** In place of the download. From `prefetch` and `fetch`. */
  readonly response?: {
    readonly status?: number;
    readonly headers?: Readonly<Record<string, string>>;
    readonly body: string | Uint8Array;
  };
}

// biome-ignore lint/suspicious/noConfusingVoidType: a step need not return anything
export type PageStep = (page: Page) => PageChange | void | Promise<PageChange | void>;

export interface Link {
  readonly url: string;
  readonly depth: number;
  /** The page that holds the link. */
  readonly via: string;
  readonly anchor: string | null;
}

/** A plug-in is a module that exports any of these. */
export interface Plugin {
  /** Gives the URL to queue in place of a link's, or nothing to leave it. */
  readonly rewrite?: (url: string) => string | undefined;
  /** Gives a reason to refuse a link, or nothing. */
  readonly scope?: (link: Link) => string | undefined;
  readonly prefetch?: PageStep;
  readonly fetch?: PageStep;
  readonly extract?: PageStep;
  readonly write?: PageStep;
  readonly postprocess?: PageStep;
}
