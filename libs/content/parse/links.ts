import { hash } from 'node:crypto';
import { linkResolver, withRoute } from '../../model/index.ts';
import { type Caution, jointCaution } from './caution.ts';
import { detach, tidy } from './source.ts';

export interface PageLink {
  readonly url: string;
  /** The link's text, or else its image's `alt`. */
  readonly anchor: string;
  /** An asset is something that the page needs in order to display. */
  readonly kind: 'link' | 'asset';
  readonly caution?: Caution | undefined;
  /** It has a query, and every mention of it says `rel=nofollow`. */
  readonly isNofollow?: true | undefined;
}

export interface FragmentLink extends Pick<PageLink, 'url' | 'anchor'> {
  /** As the URL standard writes it, without its `#`. */
  readonly fragment: string;
}

/** A link as the page wrote it, which cannot be resolved until the base is known. */
export interface Reference {
  readonly href: string;
  readonly kind: PageLink['kind'];
  text: string;
  alt: string;
  caution: Caution | undefined;
  isNofollow: boolean;
}

export const MAX_ANCHOR = 200;
/** Distinct URLs a page. */
const MAX_LINKS = 100_000;
/** References a page, repeats included. */
const MAX_REFERENCES = 500_000;
/** Characters of hrefs and, once for each, of the base: a long base must not multiply a page's size. */
const MAX_CHARACTERS = 64_000_000;
/** V8 hashes a longer string by its length alone, which would make a Map of them quadratic. */
const MAX_KEY = 16_000;

/** Gathers a document's references and gives its distinct links in document order. */
export class LinkCollector {
  private readonly references: Reference[] = [];
  private isCut = false;

  add(href: string, kind: PageLink['kind']): Reference | undefined {
    // Such an asset is in the document already.
    if (kind === 'asset' && /^\s*(?:$|#|data:)/i.test(href)) return undefined;
    this.isCut ||= this.references.length === MAX_REFERENCES;
    if (this.isCut) return undefined;
    const reference = { href, kind, text: '', alt: '', caution: undefined, isNofollow: false };
    this.references.push(reference);
    return reference;
  }

  /** A repeated URL keeps its first anchor that is not empty, and is an asset if any mention is. */
  resolve(base: string, charset: string, keepsRoutes = false): { links: PageLink[]; linksCut: boolean } {
    const resolve = linkResolver(base, charset);
    const byUrl = new Map<string, { -readonly [Key in keyof PageLink]: PageLink[Key] }>();
    const result = (linksCut: boolean) => ({ links: [...byUrl.values()], linksCut });
    let characters = 0;
    for (const reference of this.references) {
      characters += base.length + reference.href.length;
      if (characters > MAX_CHARACTERS) return result(true);
      const target = resolve(reference.href);
      if (target === undefined) continue;
      const url = keepsRoutes && reference.kind === 'link' ? withRoute(target, reference.href) : target;
      const key = url.length > MAX_KEY ? hash('sha256', url) : url;
      const earlier = byUrl.get(key);
      if (earlier) {
        earlier.anchor ||= anchorOf(reference);
        if (reference.kind === 'asset') earlier.kind = 'asset';
        if (earlier.caution || reference.caution) earlier.caution = jointCaution(earlier.caution, reference.caution);
        if (earlier.isNofollow && !reference.isNofollow) earlier.isNofollow = undefined;
      } else if (byUrl.size < MAX_LINKS) {
        byUrl.set(key, linkOf(url, reference));
      } else {
        return result(true);
      }
    }
    return result(this.isCut);
  }

  /** The distinct links that have a fragment. */
  withFragments(base: string, charset: string): FragmentLink[] {
    const resolve = linkResolver(base, charset);
    const found = new Map<string, FragmentLink>();
    let characters = 0;
    for (const reference of this.references) {
      const { href, kind } = reference;
      const mark = href.indexOf('#');
      if (kind !== 'link' || mark === -1) continue;
      characters += base.length + href.length;
      if (characters > MAX_CHARACTERS) break;
      const url = resolve(href);
      const fragment = new URL(href.slice(mark), 'http://host/').hash.slice(1);
      const key = hash('sha256', `${url}#${fragment}`);
      if (url && fragment && !found.has(key)) found.set(key, { url, fragment, anchor: anchorOf(reference) });
    }
    return [...found.values()];
  }
}

function linkOf(url: string, reference: Reference): PageLink {
  const { kind, caution, isNofollow } = reference;
  const link = { url, anchor: anchorOf(reference), kind };
  return caution || isNofollow ? { ...link, ...(caution && { caution }), ...(isNofollow && { isNofollow }) } : link;
}

function anchorOf({ text, alt }: Reference): string {
  return detach(tidy(text, MAX_ANCHOR) || tidy(alt, MAX_ANCHOR));
}
