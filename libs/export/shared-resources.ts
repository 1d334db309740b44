// A file that rendered pages share is stored with the first that loads it. That one may since have been fetched again,
// or not be in the export.
import { StringTable } from '../base/tables/index.ts';
import { parseTime } from '../config/index.ts';
import { isSuccess, type PageRecord, type WarcPointer } from '../model/index.ts';
import { readResponse, renderedLines, skipUnreadable } from '../storage/index.ts';
import type { ExportJob } from './job.ts';
import { StringCounter } from './string-counter.ts';

/** What makes any page of a site work and look right, and is no page's content. */
const SITE_WIDE_TYPE = /script|css|font|wasm/i;

interface Leftover {
  readonly url: string;
  readonly date: string;
  readonly pointer: WarcPointer;
}

const placeOf = ({ file, offset }: WarcPointer): string => `${file} ${offset}`;

export class SharedResources {
  private readonly pages = new StringCounter();
  private readonly exportedPlaces = new StringCounter();
  private hasRenderedPage = false;

  /** To be called for each page that is exported with its own resources. */
  addPage({ url, rendered, resources = [] }: PageRecord): void {
    for (const pointer of resources) this.exportedPlaces.add(placeOf(pointer));
    if (rendered) this.pages.add(url);
    this.hasRenderedPage ||= rendered ?? false;
  }

  /** The latest copy of each thing that its pages' other visits stored, and of other pages' scripts, styles and fonts. */
  async *leftBehind({ folder, options }: ExportJob): AsyncGenerator<WarcPointer> {
    if (!this.hasRenderedPage) return;
    const until = options.at === undefined ? Infinity : parseTime(options.at);
    const latest = new StringTable<Leftover>();
    for await (const { url: page, fetchedAt, resources = [] } of renderedLines(folder)) {
      if (Date.parse(fetchedAt ?? '') > until) continue;
      for (const pointer of resources.filter((each) => !this.exportedPlaces.has(placeOf(each)))) {
        const response = await readResponse(folder, pointer).catch(skipUnreadable(folder));
        if (!response || !isSuccess(response)) continue;
        const url = response.fields.get('warc-target-uri')?.[0] ?? '';
        const date = response.fields.get('warc-date')?.[0] ?? '';
        const isWanted = this.pages.has(page) || SITE_WIDE_TYPE.test(response.headers.get('content-type')?.[0] ?? '');
        if (isWanted && date > (latest.get(url)?.date ?? '')) latest.set(url, { url, date, pointer });
      }
    }
    for (const { url, date, pointer } of latest.setSince(0)) if (latest.get(url)?.date === date) yield pointer;
    latest.close();
  }
}
