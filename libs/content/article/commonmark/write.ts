// Writes chosen content as CommonMark, with GitHub's tables, task lists and formulas. Nothing of the page gets through
// as markup. It is written by hand because Turndown converts each node without a view of its neighbours, which lets
// two code spans fuse, and takes quadratic time on white space.
import { elementsOf, holds } from '../elements.ts';
import { isHeading, oneOf, type PageElement } from '../tags.ts';
import { collapse, rawTextOf, textOf } from '../text.ts';
import { type Admonition, admonitionOf } from './admonition.ts';
import { anchorOf } from './anchor.ts';
import { escapeTex } from './escape.ts';
import { isInlineMarkup, urlOfLink, type WriteOptions, writeChildren, writeInline } from './inline.ts';
import { Lines } from './lines.ts';
import { listingOf } from './listing.ts';
import { Paragraph } from './paragraph.ts';
import { tableOf } from './table.ts';

/** Markdown reads no longer number as an item's. */
const MAX_NUMBER = 999_999_999;

const isList = oneOf('ul ol menu dir');

export interface MarkdownHeading {
  /** From 1 to 6. */
  readonly level: number;
  /** As plain text. */
  readonly text: string;
  /** The id that leads to it on the page, without `#` and not percent-encoded. */
  readonly anchor: string | null;
  /** Its line in the Markdown, counted from 0. */
  readonly line: number;
}

interface List {
  /** How many quotes and items are open around it. */
  readonly depth: number;
  /** The bullet, or what follows the number. */
  readonly sign: string;
  /** Of the next item. Undefined in a list with bullets. */
  number: number | undefined;
  /** How many lines the document had before it. */
  readonly start: number;
  /** It is inside an item of another list. */
  readonly isNested: boolean;
}

/** The box with which an item of a task list opens. */
function checkboxOf(element: PageElement): PageElement | undefined {
  const first = element.children.find((child) => typeof child !== 'string' || child.trim() !== '');
  if (typeof first !== 'object' || isList(first.tag)) return undefined;
  return first.tag === 'input' && first.attributes.get('type') === 'checkbox' ? first : checkboxOf(first);
}

class MarkdownWriter {
  readonly lines = new Lines();
  readonly headings: MarkdownHeading[] = [];
  private paragraph = new Paragraph();
  private list: List | undefined;
  /** The last list at each depth, with the count of lines at its end. */
  private readonly endedLists = new Map<number, { sign: string; end: number }>();
  /** Goes before the next paragraph. */
  private checkbox = '';
  private readonly options: WriteOptions;

  constructor(options: WriteOptions) {
    this.options = options;
  }

  write(element: PageElement, place = 0): void {
    if (element.block) this.endParagraph();
    if (this.options.dropped.has(element)) return;
    if (element.block) {
      this.writeBlock(element, place);
      this.endParagraph();
    } else if (element.tag === 'br') {
      if (this.paragraph.endsInBreak) this.endParagraph();
      else this.paragraph.lineBreak();
    } else if (this.isInline(element)) writeInline(this.paragraph, element, this.options);
    else this.writeAll(element);
  }

  endParagraph(): void {
    const markdown = this.paragraph.toMarkdown();
    this.paragraph = new Paragraph();
    if (!markdown) return;
    this.lines.addBlock(this.checkbox + markdown);
    this.checkbox = '';
  }

  /** An unclosed `<b>` wraps whole sections, whose structure matters more than their weight. */
  private isInline(element: PageElement): boolean {
    if (urlOfLink(element, this.options)) return true;
    return isInlineMarkup(element) && !holds(element, ({ block }) => block);
  }

  private writeAll({ children }: PageElement, except?: PageElement): void {
    for (const [place, child] of children.entries()) {
      if (typeof child === 'string') this.paragraph.text(child);
      else if (child !== except) this.write(child, place);
    }
  }

  private writeBlock(element: PageElement, place: number): void {
    const { tag } = element;
    const admonition = admonitionOf(element, this.options.dropped);
    if (admonition || tag === 'blockquote') this.writeQuote(element, admonition);
    else if (isHeading(tag)) this.writeHeading(element, place);
    else if (isList(tag)) this.writeList(element);
    else if (tag === 'li') this.writeItem(element);
    else if (tag === 'table') this.writeTable(element);
    else if (tag === 'pre') this.writeListing(element);
    else if (tag === 'math') this.writeFormula(element);
    else if (tag === 'hr') this.lines.addBlock('* * *');
    else if (tag === 'summary' && !holds(element, (inner) => isHeading(inner.tag))) {
      this.paragraph.span('strong', () => writeChildren(this.paragraph, element, this.options));
    } else this.writeAll(element);
  }

  private writeHeading(element: PageElement, place: number): void {
    const title = new Paragraph('heading');
    writeChildren(title, element, this.options);
    const markdown = title.toMarkdown();
    if (!markdown) return;
    const level = Number(element.tag[1]);
    // Signs at the end of a heading would be taken for its closing.
    this.lines.addBlock(`${'#'.repeat(level)} ${markdown.replace(/(^| )(#+)$/, '$1\\$2')}`);
    const text = collapse(textOf(element, this.options.dropped));
    this.headings.push({ level, text, anchor: anchorOf(element, place), line: this.lines.count - 1 });
  }

  private writeListing(pre: PageElement): void {
    this.paragraph.text(pre.attributes.get('data-title') ?? pre.attributes.get('data-filename') ?? '');
    this.endParagraph();
    this.lines.addBlock(listingOf(pre, this.options.dropped));
  }

  private writeFormula(element: PageElement): void {
    // Empty braces keep a first sign from opening a list or a quote.
    const tex = escapeTex(rawTextOf(element)).replace(/^(?:[-+*#>=~_|:<]|\d+[.)](?= |$))/, '{}$&');
    this.lines.addBlock(`$$\n${tex}\n$$`);
  }

  private writeTable(element: PageElement): void {
    const table = tableOf(element, this.options);
    if (!table) {
      this.writeAll(element);
      return;
    }
    for (const caption of elementsOf(element)) if (caption.tag === 'caption') this.write(caption);
    this.lines.addBlock(table);
  }

  private writeQuote(element: PageElement, admonition: Admonition | undefined): void {
    this.within(undefined, () => {
      this.lines.openQuote();
      if (admonition) this.paragraph.span('strong', () => this.paragraph.text(admonition.label));
      this.endParagraph();
      this.writeAll(element, admonition?.title);
    });
  }

  private writeList(element: PageElement): void {
    const { depth, count, hasBegun } = this.lines;
    const isNumbered = element.tag === 'ol';
    const start = Number.parseInt(element.attributes.get('start') ?? '1', 10);
    const number = isNumbered ? Math.max(0, Number.isNaN(start) ? 1 : start) : undefined;
    // Two lists in a row become one unless their signs differ.
    const [usual, other] = isNumbered ? (['.', ')'] as const) : (['-', '+'] as const);
    const previous = this.endedLists.get(depth);
    const sign = hasBegun && previous?.end === count && previous.sign === usual ? other : usual;
    const isNested = this.list !== undefined && depth > this.list.depth;
    this.within({ depth, sign, number, start: count, isNested }, () => this.writeAll(element));
    if (this.lines.count > count) this.endedLists.set(depth, { sign, end: this.lines.count });
  }

  /** An item stays open until the next, so a list that stands beside its item is nested in it, as a browser shows it. */
  private writeItem(element: PageElement): void {
    const { list } = this;
    if (list) {
      const number = list.number === undefined ? '' : Math.min(list.number++, MAX_NUMBER);
      // Only a list that starts at 1 may follow text with no blank line.
      const canOpenTight = list.isNested && (number === '' || number === 1);
      this.lines.closeTo(list.depth);
      this.lines.openItem(`${number}${list.sign} `, canOpenTight || this.lines.count > list.start);
      const box = checkboxOf(element);
      if (box) this.checkbox = box.attributes.has('checked') ? '[x] ' : '[ ] ';
    }
    this.writeAll(element);
    this.endParagraph();
    this.checkbox = '';
  }

  /** Closes whatever quotes and items `write` opens. */
  private within(list: List | undefined, write: () => void): void {
    const { depth } = this.lines;
    const outer = this.list;
    this.list = list;
    write();
    this.endParagraph();
    this.list = outer;
    this.lines.closeTo(depth);
  }
}

export function writeMarkdown(
  roots: readonly PageElement[],
  options: WriteOptions,
): { markdown: string; headings: MarkdownHeading[] } {
  const writer = new MarkdownWriter(options);
  for (const root of roots) {
    writer.write(root);
    writer.endParagraph();
  }
  return { markdown: writer.lines.toString(), headings: writer.headings };
}
