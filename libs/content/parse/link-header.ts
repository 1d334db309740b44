import LinkHeader from 'http-link-header';
import { resolveLink } from '../../model/index.ts';

export interface HeaderLink {
  readonly url: string;
  /** In lower case. */
  readonly rel: string;
  readonly langs: readonly string[];
}

function referencesIn(header: string): LinkHeader.Reference[] {
  try {
    return LinkHeader.parse(header).refs;
  } catch {
    return [];
  }
}

/** The links of a response's `Link` headers. A malformed header has none. */
export function readLinkHeaders(values: readonly string[], base: string): HeaderLink[] {
  return values.flatMap(referencesIn).flatMap(({ uri, rel, hreflang }) => {
    const url = resolveLink(uri, base);
    return url ? [{ url, rel: String(rel).toLowerCase(), langs: [hreflang ?? []].flat() }] : [];
  });
}
