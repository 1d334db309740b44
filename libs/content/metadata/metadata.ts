/** An item in the JSON form that the HTML standard gives for microdata. */
export interface MicrodataItem {
  readonly type?: readonly string[];
  readonly id?: string;
  readonly properties: Readonly<Record<string, readonly (string | MicrodataItem)[]>>;
}

/** What a site says about the use of a page for AI. Weft reports it and does not act on it. */
export interface AiSignals {
  readonly noai: boolean;
  readonly noimageai: boolean;
  /** Whether the rights to text and data mining are reserved. Null where the site does not say. */
  readonly tdmReservation: boolean | null;
  readonly tdmPolicy: string | null;
  /** Such as `{ search: true, 'ai-train': false }`. */
  readonly contentSignal: Readonly<Record<string, boolean>> | null;
}

export interface PageMetadata {
  /** Several are joined by commas. */
  readonly author: string | null;
  /** As the page wrote it, which is mostly ISO 8601. */
  readonly published: string | null;
  readonly modified: string | null;
  readonly canonical: string | null;
  /** The page in other languages. */
  readonly alternates: readonly { readonly lang: string; readonly url: string }[];
  /** By property, without `og:`. One that repeats is a list. */
  readonly openGraph: Readonly<Record<string, string | readonly string[]>>;
  readonly jsonLd: readonly unknown[];
  /** How many JSON-LD scripts could not be parsed, where there are any. */
  readonly invalidJsonLd?: number;
  readonly microdata: readonly MicrodataItem[];
  /** Set where the page was too slow to read, or has more microdata than the limit. */
  readonly isIncomplete?: true;
  readonly ai: AiSignals;
}

/** What a body says, to which the headers and robots.txt add. */
export interface BodyMetadata extends Partial<Omit<PageMetadata, 'ai'>> {
  /** The contents of its `<meta>` elements, by name in lower case. */
  readonly tags?: ReadonlyMap<string, readonly string[]>;
}
