import type { PageElement } from './tags.ts';

/** Runs of white space and of control characters, which have no place in text, unless the run is one plain space. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: ranges are searched faster than \p{Cc}
const GAPS = /[\s\0-\x1f\x7f-\x9f]{2,}|[^\S ]|[\0-\x1f\x7f-\x9f]/g;

export const collapse = (text: string): string => text.replace(GAPS, ' ').trim();

/** In spaces, four for a tab. */
function indentOf(line: string): string {
  const [indent = ''] = /^[ \t\u00a0]*/.exec(line) ?? [];
  return ' '.repeat(indent.replaceAll('\t', '    ').length);
}

/** An element's text, with each paragraph, table row and line of code on a line of its own. Code stays indented. */
export function textOf(root: PageElement, dropped?: ReadonlySet<PageElement>): string {
  const lines: string[] = [];
  let line = '';
  function endLine(preformatted: boolean): void {
    const text = line && collapse(line);
    if (text) lines.push(preformatted ? indentOf(line) + text : text);
    line = '';
  }
  function walk(element: PageElement, preformatted: boolean): void {
    for (const child of element.children) {
      if (typeof child !== 'string') {
        const isCell = child.tag === 'td' || child.tag === 'th';
        const breaks = (child.block && !isCell) || child.tag === 'br';
        if (breaks) endLine(preformatted);
        if (isCell && line) line += ' ';
        const isShown = !dropped?.has(child);
        if (isShown && child.tag === 'math') line += `$${rawTextOf(child)}$`;
        else if (isShown) walk(child, preformatted || child.tag === 'pre');
        if (breaks) endLine(preformatted || child.tag === 'pre');
      } else if (preformatted && child.includes('\n')) {
        for (const [index, part] of child.split('\n').entries()) {
          if (index > 0) endLine(true);
          line += part;
        }
      } else line += child;
    }
  }
  walk(root, root.tag === 'pre');
  endLine(root.tag === 'pre');
  return lines.join('\n');
}

/** An element's text with its white space as it is, and a line feed for each break and block. */
export function rawTextOf(root: PageElement, dropped?: ReadonlySet<PageElement>): string {
  const pieces: string[] = [];
  function walk({ children }: PageElement): void {
    for (const child of children) {
      if (typeof child === 'string') pieces.push(child);
      else if (!dropped?.has(child)) {
        const start = pieces.length;
        walk(child);
        const endsLine = pieces.length > start && pieces.at(-1)?.endsWith('\n');
        if (child.tag === 'br' || (child.block && !endsLine)) pieces.push('\n');
      }
    }
  }
  walk(root);
  return pieces.join('');
}
