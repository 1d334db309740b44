// What a page says of itself, in its body and its headers.
import LinkHeader from 'http-link-header';
import { resolveLink } from '../../model/index.ts';
import { robotsDirectiveWords } from '../parse/directives.ts';
import { parseContentSignal } from '../robots/content-signal.ts';
import type { AiSignals, BodyMetadata, PageMetadata } from './metadata.ts';

export type { AiSignals, MicrodataItem, PageMetadata } from './metadata.ts';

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

function referencesIn(header: string): LinkHeader.Reference[] {
  try {
    return LinkHeader.parse(header).refs;
  } catch {
    return [];
  }
}

function headerLinks({ url: base, headers }: MetadataSource): Pick<PageMetadata, 'canonical' | 'alternates'> {
  const links = (headers.get('link') ?? []).flatMap(referencesIn).flatMap(({ uri, rel, hreflang }) => {
    const url = resolveLink(uri, base);
    return url ? [{ url, rel: String(rel).toLowerCase(), langs: [hreflang ?? []].flat() }] : [];
  });
  return {
    canonical: links.find(({ rel }) => rel === 'canonical')?.url ?? null,
    alternates: links
      .filter(({ rel }) => rel === 'alternate')
      .flatMap(({ url, langs }) => langs.map((lang) => ({ lang, url }))),
  };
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
  const links = headerLinks(source);
  return {
    author: null,
    published: null,
    modified: null,
    canonical: null,
    alternates: [],
    openGraph: {},
    jsonLd: [],
    microdata: [],
    ...body,
    ...(!body.canonical && { canonical: links.canonical }),
    ...(!body.alternates?.length && { alternates: links.alternates }),
    ai: aiSignalsOf(source),
  };
}
