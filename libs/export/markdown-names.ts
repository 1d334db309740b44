// The files of a Markdown export, and the links between them.
import { posix } from 'node:path';
import { StringTable } from '../base/tables/index.ts';
import type { PageContent } from '../content/readers/index.ts';
import type { PageRecord } from '../model/index.ts';
import { FileNamer, type KeptNames } from './names.ts';
import { StringCounter } from './string-counter.ts';

const ENDING = /\.x?html?$/i;
const INDEX_FILE = /\/index\.x?html?$/i;
const MAX_REDIRECTS = 20;

/** `/docs/index.html` gives `/docs/`. Any other URL stays as it is. */
const withoutIndexFile = (url: string): string => (url.includes('?') ? url : url.replace(INDEX_FILE, '/'));

export class MarkdownNamer {
  private readonly namer: FileNamer;
  private readonly folderPages = new StringCounter();
  /** The folders whose page has a file from an earlier export. */
  private readonly keptFolders = new StringCounter();

  constructor(keptNames?: KeptNames) {
    this.namer = new FileNamer(keptNames);
    for (const { url } of keptNames?.all() ?? []) this.keptFolders.add(withoutIndexFile(url));
  }

  /** Undefined for the second of `/` and `/index.html`, if it has the same text, or the first has a kept name. */
  claim(url: string, content: PageContent): string | undefined {
    const folder = withoutIndexFile(url);
    if (this.keptFolders.has(folder)) return this.namer.keptName(url, '.md');
    const isCopy = folder.endsWith('/') && this.folderPages.add(`${folder}\n${content.article()?.text}`) > 1;
    return isCopy ? undefined : this.namer.claimUrl(url, '.md', ENDING);
  }
}

/** Knows every page's file before any is written, so that a link can lead to a later one. */
export class MarkdownLinks {
  /** Null for a page that is left out as a copy. */
  private readonly names = new StringTable<string | null>();
  /** The first file of each folder's own page. */
  private readonly folderNames = new StringTable();
  private readonly redirects = new StringTable();

  addRedirect({ url, location }: PageRecord): void {
    if (location) this.redirects.set(url, location);
  }

  addPage(url: string, name: string | undefined): void {
    this.names.set(url, name ?? null);
    const folder = withoutIndexFile(url);
    if (name && folder.endsWith('/') && !this.folderNames.has(folder)) this.folderNames.set(folder, name);
  }

  hasPage(url: string): boolean {
    return this.names.has(url);
  }

  nameOf(url: string): string | undefined {
    return this.names.get(url) ?? undefined;
  }

  /** The link as written in the file `from`: relative if it leads to an exported page, and else as it is. */
  rewrite(link: string, from: string): string {
    const [url = link] = link.split('#', 1);
    const name = this.targetOf(url);
    if (!name) return link;
    const fragment = link.slice(url.length);
    if (name === from && fragment) return fragment;
    const path = posix.relative(posix.dirname(`/${from}`), `/${name}`);
    return path.split('/').map(encodeURIComponent).join('/') + fragment;
  }

  private targetOf(link: string): string | undefined {
    let url: string | undefined = link;
    for (let hops = 0; url && hops <= MAX_REDIRECTS; hops++) {
      const name =
        this.names.get(url) ?? (this.redirects.has(url) ? undefined : this.folderNames.get(withoutIndexFile(url)));
      if (name) return name;
      url = this.redirects.get(url);
    }
    return undefined;
  }
}
