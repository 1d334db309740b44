// Rewrites chosen content as the few elements that Markdown has, so that nothing else of the page gets through.
import { escapeAttribute, escapeText } from 'entities/escape';
import type { PageElement } from './tags.ts';
import { isHeading, oneOf } from './tags.ts';
import { collapse } from './text.ts';

const MAX_SPAN = 20;
/** Each level indents every line within it, so quotes and lists nest no deeper. */
const MAX_INDENTS = 12;

const isKept = oneOf('p blockquote ul ol li');
const isCode = oneOf('code kbd samp tt');
const STYLES = new Map(Object.entries({ b: 'b', strong: 'b', i: 'i', em: 'i', var: 'i', del: 'del', s: 'del' }));
const isRowGroup = oneOf('thead tbody tfoot');
const isCell = oneOf('td th');

export interface SimplifyOptions {
  readonly dropped: ReadonlySet<PageElement>;
  /** The absolute URL, or undefined for one that is not to be linked. */
  resolve(href: string): string | undefined;
}

/** The tags of the links, styles, headings and cells around an element. Inside any of them Markdown has no blocks. */
type Within = readonly string[];

const spaced = (text: string): string => text.replace(/\s+/g, ' ');

const elementsOf = ({ children }: PageElement): PageElement[] => children.filter((child) => typeof child !== 'string');

const holds = (element: PageElement, test: (inner: PageElement) => boolean): boolean =>
  elementsOf(element).some((child) => test(child) || holds(child, test));

function codeLanguage(pre: PageElement): string {
  const around = [elementsOf(pre)[0], pre, pre.parent, pre.parent?.parent];
  const classes = around.map((element) => element?.attributes.get('class') ?? '').join(' ');
  return classes.match(/(?:^|\s)(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#-]+)/)?.[1] ?? '';
}

export function simplify(root: PageElement, { dropped, resolve }: SimplifyOptions): string {
  let indents = 0;

  const inner = (element: PageElement, within: Within): string =>
    element.children
      .map((child) => (typeof child === 'string' ? escapeText(spaced(child)) : convert(child, within)))
      .join('');

  const code = (element: PageElement): string =>
    element.children
      .map((child) => {
        if (typeof child === 'string') return child;
        if (dropped.has(child)) return '';
        const text = code(child);
        return child.tag === 'br' || (child.block && !text.endsWith('\n')) ? `${text}\n` : text;
      })
      .join('');

  const rowsOf = (element: PageElement): PageElement[] =>
    elementsOf(element).flatMap((child) => {
      if (dropped.has(child)) return [];
      if (child.tag === 'tr') return [child];
      return isRowGroup(child.tag) ? rowsOf(child) : [];
    });

  /** Undefined for a table that lays a page out, or that holds what a Markdown cell cannot. */
  function grid(table: PageElement): string | undefined {
    if (holds(table, ({ tag }) => tag === 'table' || tag === 'h1' || tag === 'h2')) return undefined;
    const rows = rowsOf(table).map((row) => elementsOf(row).filter(({ tag }) => isCell(tag)));
    const hasHeaderRow = rows[0]?.every(({ tag }) => tag === 'th');
    if (rows.length < 2 || rows.every((row) => row.length < 2)) return undefined;
    if (!hasHeaderRow && holds(table, ({ tag }) => tag === 'pre' || isHeading(tag))) return undefined;
    const span = (cell: PageElement, name: string): number =>
      Math.min(Number(cell.attributes.get(name)) || 1, MAX_SPAN);
    // For each column, the first row that a cell above does not reach into.
    const freeFrom: number[] = [];
    const lines = rows.map((row, at) => {
      const cells: string[] = [];
      for (const cell of row) {
        while ((freeFrom[cells.length] ?? 0) > at) cells.push('');
        for (let part = 0; part < Math.max(1, span(cell, 'colspan')); part++) {
          freeFrom[cells.length] = at + span(cell, 'rowspan');
          cells.push(part === 0 && !dropped.has(cell) ? inner(cell, ['td']) : '');
        }
      }
      return cells;
    });
    // Markdown cuts every row to the width of the first.
    while (lines[0] && lines[0].length < freeFrom.length) lines[0].push('');
    const caption = elementsOf(table).find(({ tag }) => tag === 'caption');
    const body = lines.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`).join('');
    return `${caption ? convert(caption, []) : ''}<table>${body}</table>`;
  }

  function image({ attributes }: PageElement): string {
    const source = resolve(attributes.get('data-src') || attributes.get('src') || 'data:');
    const alt = escapeAttribute(collapse(attributes.get('alt') ?? ''));
    return source ? `<img src="${escapeAttribute(source)}" alt="${alt}">` : '';
  }

  function convert(element: PageElement, within: Within): string {
    const { tag, attributes, block } = element;
    const inline = within.length > 0;
    if (dropped.has(element)) {
      // A dropped block still parts the text around it.
      if (!block) return '';
      return inline ? ' ' : '<div></div>';
    }
    if (tag === 'img') return image(element);
    if (tag === 'br' || tag === 'hr') return inline ? ' ' : `<${tag}>`;
    if (tag === 'pre' && !inline)
      return `<pre lang="${codeLanguage(element)}">\n${escapeText(code(element).replace(/^\r?\n/, ''))}</pre>`;
    if (tag === 'pre' || (isCode(tag) && !holds(element, (each) => each.block || each.attributes.has('href')))) {
      return `<code>${escapeText(spaced(code(element)))}</code>`;
    }
    if (block) return inline ? ` ${inner(element, within)} ` : convertBlock(element);
    const href = tag === 'a' && attributes.has('href') ? resolve(attributes.get('href') ?? '') : undefined;
    const style = href ? 'a' : STYLES.get(tag);
    // An unclosed `<b>` wraps whole sections, whose structure matters more than their weight.
    if (!style || within.includes(style) || (!href && holds(element, (each) => each.block)))
      return inner(element, within);
    const content = inner(element, [...within, style]);
    if (!href) return `<${style}>${content}</${style}>`;
    return content.trim() ? `<a href="${escapeAttribute(href)}">${content}</a>` : content;
  }

  function convertBlock(element: PageElement): string {
    const { tag, attributes } = element;
    if (isHeading(tag)) return `<${tag}>${inner(element, [tag])}</${tag}>`;
    const table = tag === 'table' && grid(element);
    if (table) return table;
    const kept = isKept(tag) && indents < MAX_INDENTS ? tag : 'div';
    const start = kept === 'ol' ? ` start="${Number.parseInt(attributes.get('start') ?? '', 10) || 1}"` : '';
    const step = kept === 'li' || kept === 'blockquote' ? 1 : 0;
    indents += step;
    const content = inner(element, []);
    indents -= step;
    return `<${kept}${start}>${content}</${kept}>`;
  }

  return convert(root, []);
}
