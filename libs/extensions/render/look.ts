// What a page's HTML shows of its need for a browser. Every HTML page comes through here, so it builds no tree.

/** With less text than this, a page or its `<main>` says nothing. */
const NO_TEXT = 60;
const LITTLE_TEXT = 400;
/** A page with more links than this is no bare shell, and a `<main>` longer than this is not empty. */
const MAX_SHELL_LINKS = 30;
const MAX_EMPTY_MAIN = 4096;

const MARKUP = /<(script|style|noscript|template|title|svg)\b.*?(?:<\/\1|$)[^>]*>?|<!--.*?(?:-->|$)|<[^>]*>?/gis;
const EMPTY_MOUNT =
  /<(?:div|section)\s[^<>]{0,200}\bid=["']?(?:app|root|main|content|__next|__nuxt)\b[^<>]{0,200}>\s*<\/|<app-root\b/i;
const MEDIA = /<(?:img|picture|video|audio|form|a)\b/i;

/** How much text a reader sees, white space aside, counted no further than `enough`. */
export function textLength(html: string, enough = Infinity): number {
  const visible = (text: string): number => text.replace(/\s+/g, '').length;
  let length = 0;
  let from = 0;
  for (const match of html.matchAll(MARKUP)) {
    length += visible(html.slice(from, match.index));
    from = match.index + match[0].length;
    if (length >= enough) return length;
  }
  return length + visible(html.slice(from));
}

const hasScript = (content: Buffer): boolean => content.includes('<script') || content.includes('<SCRIPT');

function hasEmptyMain(content: Buffer): boolean {
  const start = content.indexOf('<main');
  const head = start < 0 ? '' : content.toString('latin1', start, start + MAX_EMPTY_MAIN);
  const end = head.indexOf('</main>');
  if (end < 0) return false;
  const main = head.slice(0, end);
  return textLength(main, NO_TEXT) < NO_TEXT && !MEDIA.test(main);
}

function isBare(content: Buffer): boolean {
  const html = content.toString('latin1');
  const text = textLength(html, LITTLE_TEXT);
  return text < NO_TEXT || (text < LITTLE_TEXT && EMPTY_MOUNT.test(html));
}

/** It has scripts, and next to nothing where its content should be. */
export function looksLikeShell(content: Buffer, links: number): boolean {
  if (links > MAX_SHELL_LINKS) return hasEmptyMain(content) && hasScript(content);
  return hasScript(content) && (hasEmptyMain(content) || isBare(content));
}

/** `static` has no script. Whether the last three need a browser is found out by trying. */
export type Look = 'static' | 'shell' | 'hollow' | 'thin' | 'full';

export function lookOf(content: Buffer, links: number): Look {
  if (!hasScript(content)) return 'static';
  if (looksLikeShell(content, links)) return 'shell';
  const html = content.toString('latin1');
  if (EMPTY_MOUNT.test(html)) return 'hollow';
  return textLength(html, LITTLE_TEXT) < LITTLE_TEXT ? 'thin' : 'full';
}
