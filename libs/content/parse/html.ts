import { resolveLink } from '../../model/index.ts';
import { assetHrefs, isAssetRel } from './assets.ts';
import { CAUTION_HINT, cautionOf } from './caution.ts';
import { cssHrefs } from './css.ts';
import { type RobotsDirectives, refreshHref, robotsDirectives } from './directives.ts';
import { BLOCK, RAW_TEXT, RAW_TEXTS, TABLE_PART, traitsOf } from './elements.ts';
import { type Encoding, sniffEncoding } from './encoding.ts';
import { type FragmentLink, LinkCollector, MAX_ANCHOR, type PageLink, type Reference } from './links.ts';
import { mediaTypeOf, XHTML } from './media-type.ts';
import { type Namespace, NEVER_SKIMMED, OpenElements } from './open-elements.ts';
import { collapseAsciiSpace, detach, Source, tidy } from './source.ts';
import { runWithout, TagReader } from './tag-reader.ts';

/** None of its strings keeps the page's text alive. */
export interface HtmlPage extends RobotsDirectives {
  /** Null when the page has no title element. */
  readonly title: string | null;
  readonly encoding: Encoding;
  /** What the links were resolved against. */
  readonly base: string;
  /** Where its first `link rel=canonical` leads. */
  readonly canonical: string | undefined;
  /** Distinct by URL, in document order, of any scheme, and listed even under `nofollow`. */
  readonly links: readonly PageLink[];
  /** The page has more links than the limits allow. */
  readonly linksCut: boolean;
}

/** The places on a page, and its links to places. */
export interface PageAnchors {
  /** Each element's `id`, and each `a` element's `name`. */
  readonly ids: ReadonlySet<string>;
  readonly links: readonly FragmentLink[];
  /** A `meta` element sends the visitor elsewhere. */
  readonly refreshes: boolean;
}

export interface PageContext {
  readonly url: string;
  readonly contentType: string | undefined;
  /** Our lower-case product tokens, which a robots meta element may name. */
  readonly agents: readonly string[];
  readonly assets?: boolean;
  /** Saves looking for links' cautions. */
  readonly ignoresCautions?: boolean;
  /** Saves reading links' text. */
  readonly ignoresAnchors?: boolean;
  /** Links such as `#/guide` lead to pages of their own. */
  readonly keepsRoutes?: boolean;
  /** Where the caller has sniffed it already. */
  readonly encoding?: Encoding;
  /** Where the caller has made it already, from that encoding. */
  readonly source?: Source;
}

const MAX_TITLE = 4096;
const FOLLOWED_REL = /(?:^|\s)(?:next|prev|previous|alternate|canonical)(?:\s|$)/i;
const CANONICAL_REL = /(?:^|\s)canonical(?:\s|$)/i;
const NOFOLLOW_REL = /(?:^|[\s,])nofollow(?:[\s,]|$)/i;
/** Outside a link, skimming skips text and every tag but these. */
export const NEVER_SKIPPED = `a area base frame link meta ${RAW_TEXTS} ${NEVER_SKIMMED}`;
const SKIPPABLE = runWithout(NEVER_SKIPPED);

/** Reads a page as a browser with scripting off does, and builds no tree. */
export function readHtml(body: Buffer, page: PageContext): HtmlPage {
  const encoding = page.encoding ?? sniffEncoding(body, page.contentType);
  const source = page.source ?? new Source(body, encoding);
  const isXml = mediaTypeOf(page.contentType, body) === XHTML;
  // Skimming skips most tags, and any tag may name an asset.
  let scan = new PageScan(source, page, isXml, !page.assets);
  while (!scan.run()) scan = new PageScan(source, page, isXml, false);
  const base = baseOf(scan, page.url, encoding);
  const canonical = scan.canonical && resolveLink(scan.canonical, base, encoding.charset);
  const title = scan.title === undefined ? null : detach(tidy(scan.title, MAX_TITLE));
  const { links, linksCut } = scan.links.resolve(base, encoding.charset, page.keepsRoutes);
  const { nofollow, noindex } = robotsDirectives(scan.robots, page.agents);
  return { title, encoding, base, canonical, links, linksCut, nofollow, noindex };
}

export function readAnchors(body: Buffer, page: PageContext): PageAnchors {
  const encoding = page.encoding ?? sniffEncoding(body, page.contentType);
  const scan = new PageScan(new Source(body, encoding), page, mediaTypeOf(page.contentType, body) === XHTML, false);
  const ids = new Set<string>();
  scan.ids = ids;
  scan.run();
  const links = scan.links.withFragments(baseOf(scan, page.url, encoding), encoding.charset);
  return { ids, links, refreshes: scan.refreshes };
}

export function baseOf({ base }: PageScan, url: string, { charset }: Encoding): string {
  const declared = base === undefined ? undefined : resolveLink(base, url, charset);
  return declared && !/^(?:data|javascript):/.test(declared) ? declared : url;
}

export class PageScan {
  title: string | undefined;
  base: string | undefined;
  canonical: string | undefined;
  refreshes = false;
  /** Gathered only if this is set. */
  ids: Set<string> | undefined;
  readonly links = new LinkCollector();
  readonly robots: string[] = [];
  readonly tags: TagReader;
  readonly open: OpenElements;
  private readonly source: Source;
  private readonly page: PageContext;
  private readonly isXml: boolean;
  /** The link whose text is being read. */
  private anchor: Reference | undefined;

  constructor(source: Source, page: PageContext, isXml: boolean, skims: boolean) {
    this.source = source;
    this.page = page;
    this.isXml = isXml;
    this.tags = new TagReader(source.markup);
    this.open = new OpenElements(isXml, skims);
  }

  /** False if it skimmed a page that has to be read in full. */
  run(): boolean {
    const { tags, open, source } = this;
    while (!open.needsFullRead) {
      if (open.isSkimming && !this.anchor) tags.skip(SKIPPABLE);
      const token = tags.next(open.allowsCdata);
      open.passText(tags);
      if (this.anchor || open.name === 'style') this.addText(source.text(tags.textBefore()));
      if (token === 'start' && this.startTag()) this.readRawText();
      else if (token === 'end') this.endTag();
      else if (token === 'cdata') this.addText(source.literal(tags.cdata()));
      else if (token === 'done') return true;
    }
    return false;
  }

  /** Takes in the current start tag. True if raw text follows it. */
  startTag(): boolean {
    const { tags, open } = this;
    const traits = traitsOf(tags.name);
    if (this.ids && !open.inert) this.addIds(this.ids);
    const namespace = open.start(tags, traits);
    if (namespace === undefined) return false;
    if (this.anchor && (traits & BLOCK || tags.name === 'br')) this.addText(' ');
    if (!open.inert) {
      if (tags.name === 'a') this.startAnchor(namespace);
      else if (namespace === 'html') this.readElement();
      if (this.page.assets) this.addAssets(assetHrefs(tags.name, namespace, (name) => this.attribute(name)));
    }
    return (traits & RAW_TEXT) !== 0 && namespace === 'html' && !(this.isXml && tags.selfClosing);
  }

  private addIds(ids: Set<string>): void {
    const id = this.attribute('id');
    if (id) ids.add(id);
    const name = this.tags.name === 'a' && this.attribute('name');
    if (name) ids.add(name);
  }

  private endTag(): void {
    const { name } = this.tags;
    this.open.end(name);
    if (!this.anchor || this.open.inert) return;
    // A link that was left open ends with its table cell.
    if (name === 'a' || (traitsOf(name) & TABLE_PART && this.anchor.text.trim())) this.anchor = undefined;
    else if (traitsOf(name) & BLOCK) this.addText(' ');
  }

  private startAnchor(namespace: Namespace): void {
    if (namespace === 'math') return;
    const link = this.addLink(
      this.attribute('href') ?? (namespace === 'svg' ? this.attribute('xlink:href') : undefined),
    );
    if (this.page.ignoresAnchors) return;
    this.anchor = this.tags.selfClosing && (this.isXml || namespace === 'svg') ? undefined : link;
  }

  private readElement(): void {
    switch (this.tags.name) {
      case 'area': {
        const link = this.addLink(this.attribute('href'));
        if (link) link.alt = this.attribute('alt') ?? '';
        break;
      }
      case 'img':
        if (this.anchor) this.anchor.alt ||= this.attribute('alt') ?? '';
        break;
      case 'frame':
      case 'iframe':
        this.addLink(this.attribute('src') || undefined);
        break;
      case 'link': {
        const rel = this.attribute('rel') ?? '';
        if (FOLLOWED_REL.test(rel) && !isAssetRel(rel)) this.addLink(this.attribute('href') || undefined);
        if (CANONICAL_REL.test(rel)) this.canonical ||= this.attribute('href');
        break;
      }
      case 'base':
        this.base ??= this.attribute('href');
        break;
      case 'meta':
        this.readMeta();
        break;
    }
  }

  private readMeta(): void {
    const name = this.attribute('name')?.trim().toLowerCase() ?? '';
    if (name === 'robots' || this.page.agents.includes(name)) this.robots.push(this.attribute('content') ?? '');
    if (this.attribute('http-equiv')?.toLowerCase() === 'refresh') {
      const link = this.addLink(refreshHref(this.attribute('content') ?? ''));
      if (link) this.refreshes = true;
    }
  }

  private readRawText(): void {
    const { tags, source } = this;
    const content = tags.readRawText();
    if (this.open.inert) return;
    if (tags.name === 'title') this.title ??= source.text(this.isXml ? withoutCdata(content) : content);
    else if (tags.name === 'style' && this.page.assets) this.addAssets(cssHrefs(source.literal(content)));
  }

  private addText(text: string): void {
    const { anchor, open } = this;
    if (open.inert) return;
    // In SVG these two are ordinary elements, so their content comes as text.
    if (open.name === 'style' && this.page.assets) this.addAssets(cssHrefs(text));
    if (!anchor || open.name === 'style' || open.name === 'script') return;
    anchor.text += text;
    if (anchor.text.length <= 4 * MAX_ANCHOR) return;
    anchor.text = collapseAsciiSpace(anchor.text);
    if (anchor.text.length > MAX_ANCHOR) this.anchor = undefined;
  }

  private addLink(href: string | undefined): Reference | undefined {
    const link = href === undefined ? undefined : this.links.add(href, 'link');
    if (link?.href.includes('?')) link.isNofollow = NOFOLLOW_REL.test(this.tags.attribute('rel') ?? '');
    if (!link || this.page.ignoresCautions) return link;
    // A link to `#` is only a button, and says nothing of the page that it resolves to.
    if (this.tags.hasAttributesLike(CAUTION_HINT) && !/^\s*(?:#|$)/.test(link.href)) {
      link.caution = cautionOf(this.tags.attributes());
    }
    return link;
  }

  private addAssets(hrefs: Iterable<string>): void {
    for (const href of hrefs) this.links.add(href, 'asset');
  }

  private attribute(name: string): string | undefined {
    const written = this.tags.attribute(name);
    return written && this.source.attribute(written);
  }
}

function withoutCdata(xml: string): string {
  return xml.replace(/<!\[CDATA\[(.*?)(?:\]\]>|$)/gs, (_, text: string) => text.replaceAll('&', '&amp;'));
}
