// File names made from crawled text: safe on Linux, macOS and Windows, and never outside their folder.
import { unescape as percentDecode } from 'node:querystring';
import { routeOf } from '../model/index.ts';
import { StringCounter } from './string-counter.ts';

/** In bytes. File systems allow 255 a name, and many Windows programs 260 characters a path. */
const MAX_NAME = 120;
const MAX_FOLDERS = 400;

const FORBIDDEN = /[<>:"/\\|?*]/g;
const INVISIBLE = /[\p{Cc}\p{Cs}\p{Cn}\p{Bidi_Control}\u200b\ufeff]/gu;
const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** Empty where nothing of the text is left. Never hidden, a device, or like a command's option. */
export function safeName(text: string): string {
  const tidy = text
    .slice(0, MAX_NAME * 4)
    .replace(/\s/g, ' ')
    .replace(INVISIBLE, '')
    .normalize('NFC')
    .replace(FORBIDDEN, '_')
    .replace(/^[ .-]+/, '');
  const { read } = new TextEncoder().encodeInto(tidy, new Uint8Array(MAX_NAME));
  const name = tidy.slice(0, read).replace(/[ .]+$/, '');
  return DEVICE.test(name) ? `_${name}` : name;
}

/** A URL's host and path as folders, and its last segment, decoded. */
export function pathPartsOf(url: string): { folders: string[]; leaf: string; query: string } {
  const { host, pathname, search } = new URL(url);
  // A hash route is laid out as a path below its page.
  const route = routeOf(url).replace(/^#!?/, '');
  const segments = (route ? pathname.replace(/\/$/, '') + route : pathname)
    .split('/')
    .map((segment) => percentDecode(segment));
  const leaf = segments.pop() || 'index';
  return { folders: [host, ...segments.filter(Boolean)], leaf, query: percentDecode(search.slice(1)) };
}

/** macOS and Windows take names for equal that differ in case or in how an accent is composed. */
const fold = (path: string): string => path.normalize('NFKD').toLowerCase().toUpperCase();

/** A file in an export's folder, and the page that it is of. */
export interface NamedFile {
  readonly name: string;
  readonly url: string;
}

/** The names that an earlier export gave. Each page keeps its own, and no other page gets it. */
export interface KeptNames {
  all(): Iterable<NamedFile>;
  of(url: string): string[];
}

/** Gives out the paths of one export, each unlike every earlier one and every folder. */
export class FileNamer {
  private readonly files = new StringCounter();
  private readonly folders = new StringCounter();
  private readonly keptNames: KeptNames | undefined;

  constructor(keptNames?: KeptNames) {
    this.keptNames = keptNames;
    for (const { name } of keptNames?.all() ?? []) {
      this.files.add(fold(name));
      for (const { index } of name.matchAll(/\//g)) this.folders.add(fold(name.slice(0, index)));
    }
  }

  keptName(url: string, extension: string): string | undefined {
    return this.keptNames?.of(url).find((name) => name.endsWith(extension));
  }

  /** The second `Home` becomes `Home (2)`. */
  claim(folders: readonly string[], stem: string, extension: string): string {
    const base = `${this.claimFolders(folders)}${safeName(stem) || 'untitled'}`;
    const plain = `${base}${extension}`;
    const isFree = (path: string): boolean => !this.folders.has(fold(path));
    for (;;) {
      const copy = this.files.add(fold(plain));
      const path = copy === 1 ? plain : `${base} (${copy})${extension}`;
      if (isFree(path) && (copy === 1 || this.files.add(fold(path)) === 1)) return path;
    }
  }

  /** A path that mirrors the URL. `ending` is what the extension replaces at the end of its last segment. */
  claimUrl(url: string, extension: string, ending: RegExp): string {
    const { folders, leaf, query } = pathPartsOf(url);
    const stem = leaf.replace(ending, '');
    return this.keptName(url, extension) ?? this.claim(folders, query ? `${stem}@${query}` : stem, extension);
  }

  private claimFolders(folders: readonly string[]): string {
    let path = '';
    for (const folder of folders) {
      let next = path + (safeName(folder) || '_');
      if (Buffer.byteLength(next) > MAX_FOLDERS) break;
      while (this.files.has(fold(next)) && !this.folders.has(fold(next))) next += '_';
      this.folders.add(fold(next));
      path = `${next}/`;
    }
    return path;
  }
}
