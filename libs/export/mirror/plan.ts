// The file of each URL. All are named before any is written, so that a link can lead to a later one.
import { posix } from 'node:path';
import { StringTable } from '../../base/tables/index.ts';
import { isHtml } from '../../content/index.ts';
import { normalForm, type PageRecord, routeOf, withoutFragment } from '../../model/index.ts';
import { ANY_EXTENSION, extensionOf, HTML_EXTENSION } from '../files.ts';
import { FileNamer, pathPartsOf } from '../names.ts';

const MAX_REDIRECTS = 20;
const INDEX_FILE = /\/index\.html?$/i;
/** A browser knows a file's type only by its name, and refuses these under any other. */
const STRICT_EXTENSIONS = new Map([
  ['text/css', '.css'],
  ['image/svg+xml', '.svg'],
  ['application/xhtml+xml', '.xhtml'],
]);

/** The link to the file `to` from the file `from`. */
const relativeLink = (from: string, to: string): string =>
  posix
    .relative(posix.dirname(`/${from}`), `/${to}`)
    .split('/')
    .map((segment) => encodeURIComponent(segment).replaceAll('%40', '@'))
    .join('/');

/** `/docs/index.html` gives `/docs/`. */
const withoutIndexFile = (url: string): string => (url.includes('?') ? url : url.replace(INDEX_FILE, '/'));

export class MirrorPlan {
  private readonly namer = new FileNamer();
  /** These three are by normal form. */
  private readonly files = new StringTable();
  private readonly redirects = new StringTable();
  private readonly folderPages = new StringTable<{ digest: string | null; file: string }>();
  /** The mirror's own front page. */
  readonly frontPage = this.namer.claim([], 'index', '.html');

  addRedirect(url: string, location: string): void {
    this.redirects.set(normalForm(url), location);
  }

  /** For a URL that has no file yet. False for the second of `/` and `/index.html`, if it has the same content. */
  add(record: PageRecord): boolean {
    const { url, contentType } = record;
    const digest = record.contentDigest ?? record.digest;
    const key = normalForm(url);
    const folder = withoutIndexFile(key);
    const twin = folder.endsWith('/') ? this.folderPages.get(folder) : undefined;
    const isCopy = twin !== undefined && twin.digest === digest;
    const file = isCopy ? twin.file : this.claim(url, contentType);
    if (folder.endsWith('/') && !twin) this.folderPages.set(folder, { digest, file });
    this.files.set(key, file);
    return !isCopy;
  }

  fileOf(url: string): string | undefined {
    return this.files.get(normalForm(url));
  }

  /** A link in the file `from`: relative if the URL or where it redirects has a file, and else the URL itself. */
  linkTo(url: string, from: string): string {
    const route = routeOf(url);
    const ofRoute = route && this.follow(withoutFragment(url) + route);
    const file = ofRoute || this.follow(withoutFragment(url));
    if (!file) return url;
    const fragment = url.slice(withoutFragment(url).length + (ofRoute ? route.length : 0));
    return file === from && fragment ? fragment : relativeLink(from, file) + fragment;
  }

  close(): void {
    for (const table of [this.files, this.redirects, this.folderPages]) table.close();
  }

  /** The last file along the URL's redirects. */
  private follow(start: string): string | undefined {
    let file: string | undefined;
    let url: string | undefined = start;
    for (let hops = 0; url && hops <= MAX_REDIRECTS; hops++) {
      file = this.fileOf(url) ?? file;
      url = this.redirects.get(normalForm(url));
    }
    return file;
  }

  private claim(url: string, contentType: string | null): string {
    const extension = STRICT_EXTENSIONS.get(contentType ?? '') ?? extensionOf(contentType, pathPartsOf(url).leaf, true);
    return this.namer.claimUrl(url, extension, isHtml(contentType) ? HTML_EXTENSION : ANY_EXTENSION);
  }
}
