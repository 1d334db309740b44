// A file that rendered pages share is stored with the first that loads it. That one may since have been fetched again,
// or not be in the export.
import { isSuccess, type PageRecord, type WarcPointer } from '../model/index.ts';
import { type CrawlFolder, readResponse, renderedLines, skipUnreadable } from '../storage/index.ts';
import { StringCounter } from './string-counter.ts';

/** What makes any page of a site work and look right, and is no page's content. */
const SITE_WIDE_TYPE = /script|css|font|wasm/i;

export class SharedResources {
  private readonly pages = new StringCounter();
  private readonly resources = new StringCounter();
  private readonly pointers = new StringCounter();
  private hasRenderedPage = false;

  /** To be called for each page that is exported with its own resources. */
  addPage({ url, rendered, resources = [] }: PageRecord): void {
    if (!rendered) return;
    this.hasRenderedPage = true;
    this.pages.add(url);
    for (const { file, offset } of resources) this.pointers.add(`${file} ${offset}`);
  }

  addResource(url: string): void {
    this.resources.add(url);
  }

  /** What the export lacks: all that its pages' other visits stored, and other pages' scripts, styles and fonts. */
  async *leftBehind(folder: CrawlFolder): AsyncGenerator<WarcPointer> {
    if (!this.hasRenderedPage) return;
    for await (const { url: page, resources = [] } of renderedLines(folder)) {
      for (const pointer of resources) {
        if (this.pointers.has(`${pointer.file} ${pointer.offset}`)) continue;
        const response = await readResponse(folder, pointer).catch(skipUnreadable(folder));
        if (!response || !isSuccess(response)) continue;
        const url = response.fields.get('warc-target-uri')?.[0] ?? '';
        const isWanted = this.pages.has(page) || SITE_WIDE_TYPE.test(response.headers.get('content-type')?.[0] ?? '');
        if (isWanted && this.resources.add(url) === 1) yield pointer;
      }
    }
  }
}
