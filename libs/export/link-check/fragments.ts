// Whether the fragment of each link names a place on its page, by the rules of a browser.
import { unescape as percentDecode } from 'node:querystring';
import { hashKey, KeyTable, StringTable } from '../../base/tables/index.ts';
import type { FragmentLink, PageAnchors } from '../../content/index.ts';
import { EMAIL_PLACEHOLDER_PATH, fingerprint, isHttp, isSuccess, withoutFragment } from '../../model/index.ts';
import {
  type CrawlFolder,
  type LogLine,
  readStoredContent,
  readStoredMessage,
  skipUnreadable,
} from '../../storage/index.ts';
import type { LinkTargets } from './targets.ts';
import type { BrokenLink, Finding } from './verdict.ts';

const MISSING: Finding = { status: null, reason: 'missing-anchor', verdict: 'broken' };
const IN_DOUBT: Finding = { ...MISSING, verdict: 'unverified' };

// What is known of a page or an anchor that some link names.
const WANTED = 0n;
const FOUND = 1n;
/** Of a page that may have more anchors than were read. */
const FOUND_IN_PART = 2n;

/** The fingerprint of the page at the end of a link's redirects, and the ids of which that must have one. */
interface Destination {
  readonly page: bigint;
  readonly ids: readonly string[];
}

/** None for a fragment that needs no element: the top of the page, a piece of text, or a script's route. */
function idsNamedBy(fragment: string): string[] {
  const [written = ''] = fragment.split(':~:', 1);
  const decoded = percentDecode(written);
  return /^(?:top$|$|[/!])/i.test(decoded) ? [] : [written, decoded];
}

const keyOfAnchor = (page: bigint, id: string): bigint => hashKey(`${page}#${id}`);

/** A page that only sends its visitor on may pass the fragment along. */
const mayLackAnchors = (line: LogLine, { refreshes }: PageAnchors): boolean =>
  Boolean(refreshes || line.truncated || line.needsBrowser || line.renderCut);

/** It notes only the distinct fragments that lead to other pages, for which the pages are read again. */
export class FragmentCheck {
  private readonly folder: CrawlFolder;
  private readonly targets: LinkTargets;
  private readonly lines: () => AsyncIterable<LogLine>;
  private readonly pages = new KeyTable();
  private readonly anchors = new KeyTable();
  /** By the fingerprint of a redirect: the fragment of its Location, which replaces that of the link. */
  private readonly replacements = new StringTable();

  constructor(folder: CrawlFolder, targets: LinkTargets, lines: () => AsyncIterable<LogLine>) {
    this.folder = folder;
    this.targets = targets;
    this.lines = lines;
  }

  async *brokenLinks(): AsyncGenerator<BrokenLink> {
    for await (const line of this.lines()) await this.noteRedirect(line);
    for await (const line of this.lines()) await this.noteWanted(line);
    for await (const line of this.lines()) await this.noteFound(line);
    for await (const line of this.lines()) {
      const page = await this.anchorsOf(line);
      for (const link of page?.links ?? []) {
        const finding = page && this.findingFor(link, line, page);
        if (finding) yield { from: line.url, to: `${link.url}#${link.fragment}`, anchor: link.anchor, ...finding };
      }
    }
  }

  private async anchorsOf(line: LogLine): Promise<PageAnchors | undefined> {
    if (line.kind !== 'page' || !isSuccess(line) || line.external) return undefined;
    const content = await readStoredContent(this.folder, line, { needs: 'anchors' }).catch(skipUnreadable(this.folder));
    return content?.anchors();
  }

  private async noteRedirect(line: LogLine): Promise<void> {
    if (!line.location) return;
    const message = await readStoredMessage(this.folder, line).catch(skipUnreadable(this.folder));
    const written = message?.headers.get('location')?.[0] ?? '';
    if (!written.includes('#')) return;
    const location = URL.parse(Buffer.from(written, 'latin1').toString(), line.url);
    if (location) this.replacements.set(line.key, location.hash.slice(1));
  }

  private async noteWanted(line: LogLine): Promise<void> {
    for (const link of (await this.anchorsOf(line))?.links ?? []) {
      const { page, ids } = this.destinationOf(link, line);
      if (page === BigInt(line.key)) continue;
      for (const id of ids) this.anchors.set(keyOfAnchor(page, id), WANTED);
      if (ids.length > 0) this.pages.set(page, WANTED);
    }
  }

  private async noteFound(line: LogLine): Promise<void> {
    const key = BigInt(line.key);
    const page = this.pages.get(key) === WANTED ? await this.anchorsOf(line) : undefined;
    if (!page) return;
    this.pages.set(key, mayLackAnchors(line, page) ? FOUND_IN_PART : FOUND);
    for (const id of page.ids) {
      const anchor = keyOfAnchor(key, id);
      if (this.anchors.get(anchor) === WANTED) this.anchors.set(anchor, FOUND);
    }
  }

  private destinationOf({ url, fragment }: FragmentLink, from: LogLine): Destination {
    let page = BigInt(from.key);
    if (!isHttp(url) || url.endsWith(EMAIL_PLACEHOLDER_PATH)) return { page, ids: [] };
    if (url === withoutFragment(from.url)) return { page, ids: idsNamedBy(fragment) };
    let last = fragment;
    for (page of this.targets.hopsFrom(BigInt(fingerprint(url)))) last = this.replacements.get(String(page)) ?? last;
    return { page, ids: idsNamedBy(last) };
  }

  /** Nothing for a target that is no stored HTML page: a broken one is a broken link, and a PDF has its own rules. */
  private findingFor(link: FragmentLink, from: LogLine, own: PageAnchors): Finding | undefined {
    const { page, ids } = this.destinationOf(link, from);
    if (ids.length === 0) return undefined;
    if (page === BigInt(from.key)) {
      if (ids.some((id) => own.ids.has(id))) return undefined;
      return mayLackAnchors(from, own) ? IN_DOUBT : MISSING;
    }
    const state = this.pages.get(page);
    if (state === WANTED || ids.some((id) => this.anchors.get(keyOfAnchor(page, id)) === FOUND)) return undefined;
    return state === FOUND ? MISSING : IN_DOUBT;
  }
}
