// The URLs in CSS, by the tokenizer of CSS Syntax Level 3: comments and ordinary strings hold none.
import { decodeText, sniffEncoding } from './encoding.ts';
import { LinkCollector, type PageLink } from './links.ts';
import { parseContentType } from './media-type.ts';

/** A URL, and where it is written in a text. */
export interface PlacedHref {
  readonly href: string;
  readonly start: number;
  readonly end: number;
}

export const cssEncodingOf = (body: Buffer, contentType: string | undefined): string =>
  sniffEncoding(body, `text/css; charset=${parseContentType(contentType).label ?? ''}`).charset;

/** What a style sheet imports and displays, all of it as assets. */
export function readCss(body: Buffer, sheet: { url: string; contentType: string | undefined }): readonly PageLink[] {
  const charset = cssEncodingOf(body, sheet.contentType);
  const list = new LinkCollector();
  for (const href of cssHrefs(decodeText(body, charset))) list.add(href, 'asset');
  return list.resolve(sheet.url, 'utf-8').links;
}

export function* cssHrefs(css: string): Generator<string> {
  for (const { href } of cssReferences(css)) yield href;
}

export function* cssReferences(css: string): Generator<PlacedHref> {
  const placed = (start: number, end: number): PlacedHref => ({ href: unescapeCss(css.slice(start, end)), start, end });
  const marks = /\/\*|\\.|["'();{]|@(?:import|namespace)\b|(?<![\w-])(?:url|(?:-webkit-)?image-set)\(\s*/gis;
  let rule = '';
  /** Parentheses open since `image-set(`, whose own strings are URLs, unlike those of a `type()` in it. */
  let imageSetDepth = 0;
  for (let found = marks.exec(css); found; found = marks.exec(css)) {
    const mark = found[0].trimEnd().toLowerCase();
    if (mark === '/*') {
      const close = css.indexOf('*/', marks.lastIndex);
      marks.lastIndex = close < 0 ? css.length : close + 2;
    } else if (mark === '"' || mark === "'") {
      const end = findUnescaped(css, marks.lastIndex, `${mark}\n`);
      const isUrl = rule === '@import' || rule === 'url(' || imageSetDepth === 1;
      if (isUrl && css[end] !== '\n') yield placed(marks.lastIndex, end);
      marks.lastIndex = end + 1;
      rule = '';
    } else if (mark === 'url(' && !/["']/.test(css[marks.lastIndex] ?? '')) {
      const end = findUnescaped(css, marks.lastIndex, ')');
      const written = css.slice(marks.lastIndex, end).trimEnd();
      const isUrl = rule !== '@namespace' && !/[\s"'(]/.test(written.replace(ESCAPE, ''));
      if (isUrl) yield placed(marks.lastIndex, marks.lastIndex + written.length);
      marks.lastIndex = end + 1;
      rule = '';
    } else if (mark.endsWith('(')) {
      if (imageSetDepth > 0 || mark.endsWith('image-set(')) imageSetDepth++;
      if (rule !== '@namespace') rule = mark;
    } else if (mark === ')') {
      imageSetDepth = Math.max(0, imageSetDepth - 1);
    } else {
      rule = mark;
    }
  }
}

function findUnescaped(css: string, from: number, stops: string): number {
  let at = from;
  while (at < css.length && !stops.includes(css.charAt(at))) {
    if (css[at] === '\\') at += css.startsWith('\r\n', at + 1) ? 3 : 2;
    else at++;
  }
  return at;
}

const ESCAPE = /\\(?:([\da-f]{1,6})\s?|\r?\n|(.))/gis;

function unescapeCss(text: string): string {
  return text.replace(ESCAPE, (_, hex?: string, character?: string) => {
    if (hex === undefined) return character ?? '';
    const code = Number.parseInt(hex, 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd';
  });
}
