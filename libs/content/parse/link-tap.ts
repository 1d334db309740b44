import type { Encoding } from './encoding.ts';
import { baseOf, NEVER_SKIPPED, type PageContext, PageScan } from './html.ts';
import type { PageLink } from './links.ts';
import { mediaTypeOf, XHTML } from './media-type.ts';
import type { Source } from './source.ts';
import type { TagReader } from './tag-reader.ts';

const HEEDED = new Set(NEVER_SKIPPED.split(' '));

interface TappedPage extends PageContext {
  readonly encoding: Encoding;
  readonly source: Source;
}

/**
 * Gathers a page's links while another reader steps through its tags, which saves `readHtml` a pass. It gives up on the
 * rare page that `readHtml` would have cut into other tags, or read twice.
 */
export class LinkTap {
  /** For the other reader, who reports each token. */
  readonly tags: TagReader;
  private readonly page: TappedPage;
  private readonly scan: PageScan;
  private isInStep = true;

  constructor(body: Buffer, page: TappedPage) {
    const isXml = mediaTypeOf(page.contentType, body) === XHTML;
    this.page = page;
    this.scan = new PageScan(page.source, { ...page, ignoresAnchors: true, ignoresCautions: true }, isXml, true);
    this.tags = this.scan.tags;
  }

  startTag(startsRawText: boolean): void {
    const { scan, tags } = this;
    if (scan.open.isSkimming && !HEEDED.has(tags.name)) return;
    this.isInStep &&= scan.startTag() === startsRawText;
  }

  endTag(): void {
    this.scan.open.end(this.tags.name);
  }

  cdata(): void {
    this.isInStep &&= this.scan.open.allowsCdata;
  }

  /** What `readHtml` gives without anchors and cautions, or undefined if it has to be asked. */
  links(): readonly PageLink[] | undefined {
    const { scan, tags } = this;
    const { url, encoding, source, keepsRoutes } = this.page;
    if (!this.isInStep || scan.open.needsFullRead || tags.end < source.markup.length) return undefined;
    return scan.links.resolve(baseOf(scan, url, encoding), encoding.charset, keepsRoutes).links;
  }
}
