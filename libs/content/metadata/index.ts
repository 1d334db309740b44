// What a page says of itself, in its body and its headers.
import { resolveLink } from '../../model/index.ts';
import { canonicalOf } from '../parse/canonical.ts';
import { robotsDirectiveWords } from '../parse/directives.ts';
import { readLinkHeaders } from '../parse/link-header.ts';
import { parseContentSignal } from '../robots/content-signal.ts';
import type { AiSignals, BodyMetadata, PageMetadata } from './metadata.ts';

export type { AiSignals, BodyMetadata, MicrodataItem, PageMetadata } from './metadata.ts';

export interface MetadataSource {
  readonly url: string;
  readonly headers: ReadonlyMap<string, readonly string[]>;
  readonly body: BodyMetadata;
  /** The names by which the crawler is addressed. */
  readonly agents: readonly string[];
  /** What robots.txt says for this URL. */
  readonly contentSignal: Readonly<Record<string, boolean>>;
}

const TDM_VALUES = new Map(Object.entries({ 0: false, 1: true }));

function alternatesInHeaders({ url: base, headers }: MetadataSource): PageMetadata['alternates'] {
  return readLinkHeaders(headers.get('link') ?? [], base)
    .filter(({ rel }) => rel === 'alternate')
    .flatMap(({ url, langs }) => langs.map((lang) => ({ lang, url })));
}

function aiSignalsOf({ url, headers, body: { tags }, agents, contentSignal: ofSite }: MetadataSource): AiSignals {
  const directives = ['robots', ...agents].flatMap((name) => tags?.get(name) ?? []);
  const words = robotsDirectiveWords([...directives, ...(headers.get('x-robots-tag') ?? [])], agents);
  // The TDM Reservation Protocol puts the page's own word above the header's.
  const tdm = (name: string): string => (tags?.get(name) ?? headers.get(name))?.[0]?.trim() ?? '';
  const policy = tdm('tdm-policy');
  const contentSignal = { ...ofSite, ...parseContentSignal(headers.get('content-signal')?.join(',') ?? '') };
  return {
    noai: words.has('noai'),
    noimageai: words.has('noimageai'),
    tdmReservation: TDM_VALUES.get(tdm('tdm-reservation')) ?? null,
    tdmPolicy: (policy && resolveLink(policy, url)) || null,
    contentSignal: Object.keys(contentSignal).length > 0 ? contentSignal : null,
  };
}

export function metadataOf(source: MetadataSource): PageMetadata {
  const { tags: _, ...body } = source.body;
  return {
    author: null,
    published: null,
    modified: null,
    alternates: [],
    openGraph: {},
    jsonLd: [],
    microdata: [],
    ...body,
    canonical: canonicalOf(body.canonical, source.headers, source.url) ?? null,
    ...(!body.alternates?.length && { alternates: alternatesInHeaders(source) }),
    ai: aiSignalsOf(source),
  };
}
