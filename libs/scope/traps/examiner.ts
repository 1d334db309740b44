import type { QueueEntry } from '../../model/index.ts';
import { pathAndQueryOf } from '../shape.ts';
import type { UrlKind } from './groups.ts';
import { contentMarks, type FetchedPage, markOf, pathlessMark, withoutQuery } from './marks.ts';

/** `known` was seen before, which is no evidence where only the path differs: sites have mirrors. */
export type Finding = 'new' | 'known' | 'repeat' | 'copy';

/** Says for each of these marks whether the crawl has it. */
export type MarkLookup = (marks: readonly string[]) => Promise<boolean[]>;

export const segmentCountOf = (url: string): number => pathAndQueryOf(url).path.split('/').length;

export const isDeeperThan = (url: string, via: string | null): boolean =>
  via !== null && segmentCountOf(url) > segmentCountOf(via);

/** Finds out whether one turn's pages say anything new. */
export class Examiner {
  /** The marks of the pages that it has examined. */
  readonly marks = new Set<string>();
  private readonly lookUp: MarkLookup;

  constructor(lookUp: MarkLookup) {
    this.lookUp = lookUp;
  }

  async examine(page: FetchedPage, { via }: QueueEntry, kind: UrlKind, now: number): Promise<Finding> {
    if (kind === 'path') {
      const finding = await this.compare(pathlessMark(page, now), page.url, via);
      return finding === 'new' || (finding === 'copy' && isDeeperThan(page.url, via)) ? finding : 'known';
    }
    const { whole, parts } = contentMarks(page, now);
    const finding = await this.compare(whole, page.url, via);
    if (kind === 'date') return finding === 'new' ? finding : 'repeat';
    if (finding !== 'new') return finding;
    // Another filter or sort order makes a new page out of known parts.
    const known = await this.learn(parts());
    return known.length > 0 && known.every(Boolean) ? 'repeat' : 'new';
  }

  /** Notes a page that has no query, so that its variants can be told to be copies of it. */
  noteOriginal(page: FetchedPage, now: number): void {
    const { whole } = contentMarks(page, now);
    this.marks.add(whole).add(markOf(whole, page.url));
  }

  private async compare(mark: string, url: string, via: string | null): Promise<Finding> {
    const [isKnown, isAtLinker] = await this.has([mark, markOf(mark, via ?? '')]);
    this.marks.add(mark).add(markOf(mark, url));
    if (!isKnown) return 'new';
    return isAtLinker ? 'copy' : 'repeat';
  }

  private async learn(marks: readonly string[]): Promise<boolean[]> {
    const known = await this.has(marks);
    for (const mark of marks) this.marks.add(mark);
    return known;
  }

  private async has(marks: readonly string[]): Promise<boolean[]> {
    const isAnyUnknown = marks.some((mark) => !this.marks.has(mark));
    const stored = isAnyUnknown ? await this.lookUp(marks) : [];
    return marks.map((mark, at) => this.marks.has(mark) || stored[at] === true);
  }
}

/** Whether a page with no query links to itself with one. */
export function offersVariants({ url, links }: FetchedPage): boolean {
  if (url.includes('?')) return false;
  return links.some((link) => link.url[url.length] === '?' && withoutQuery(link.url) === url);
}

/** Whether a page at `/a/news/` links to `/a/news/news/`, as one does whose relative menu leads on without end. */
export function offersItsOwnName({ url, links }: FetchedPage): boolean {
  const folder = url.slice(0, url.lastIndexOf('/') + 1);
  const name = url.slice(folder.lastIndexOf('/', folder.length - 2) + 1);
  const below = folder + name;
  return links.some((link) => link.url === below);
}
