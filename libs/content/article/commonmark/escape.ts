// Writes a page's text so that a Markdown parser reads it back as text.

/** What opens or closes markup anywhere in a line. An underscore inside a word does neither. */
const MARKUP = /[\\`*[\]<~]|&(?=#?\w{1,32};)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** What opens a heading, quote or list, underlines a heading or rules a table, at the start of a line. */
const BLOCK_START = /^(?:[#>=|+-]|:(?=-))/;
const ITEM_NUMBER = /^(\d{1,9})([.)])(?= |$)/;

/** GitHub makes a link of such text, up to the next space, and takes in any backslash or backtick on the way. */
export const BARE_URL = /:\/\/|www\./i;

export function escapeText(text: string): string {
  const lessThan = BARE_URL.test(text) ? '&lt;' : '\\<';
  return text.replace(MARKUP, (char) => (char === '<' ? lessThan : `\\${char}`));
}

export const escapeLineStart = (escaped: string): string =>
  escaped.replace(BLOCK_START, '\\$&').replace(ITEM_NUMBER, '$1\\$2');

export const escapeUrl = (url: string): string =>
  url
    .replace(/[()\\ <>`|]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`)
    .replace(/&(?=#?\w{1,32};)/g, '\\&');

/** TeX that means the same, and in which a parser that knows no formulas finds no tag, link or code. */
export const escapeTex = (tex: string): string =>
  tex
    .replace(/<(?=\S)/g, '< ')
    .replaceAll('](', '] (')
    .replace(/\\?`/g, '‘');

/** For a link or a table cell, which a bracket or a bar would end. */
export const spellOutDelimiters = (tex: string): string =>
  tex
    .replaceAll('\\|', '\\Vert ')
    .replaceAll('|', '\\vert ')
    .replaceAll('[', '\\lbrack ')
    .replaceAll(']', '\\rbrack ')
    .trim();

function longestBackticks(code: string): number {
  let longest = 0;
  for (const [run] of code.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return longest;
}

export function codeSpan(code: string): string {
  const fence = '`'.repeat(longestBackticks(code) + 1);
  const padding = code.startsWith('`') || code.endsWith('`') ? ' ' : '';
  return `${fence}${padding}${code}${padding}${fence}`;
}

/** A fenced block of Markdown. Its fence is longer than any run of backticks in the code, which so cannot end it. */
export function codeBlock(code: string, language: string): string {
  const fence = '`'.repeat(Math.max(2, longestBackticks(code)) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
