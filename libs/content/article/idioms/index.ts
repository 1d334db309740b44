// Pages say some things through scripts and styles. This rewrites them in plain markup, in one walk, so that the text
// and the Markdown agree on them.
import { NO_ATTRIBUTES } from '../attributes.ts';
import { classOf, recast } from '../elements.ts';
import { isHeading, oneOf, type PageElement } from '../tags.ts';
import { removeDrawing, rewriteFormula, rewriteFormulasInText } from './formulas.ts';
import { isLineNumbers, rewriteListingTable } from './line-numbers.ts';
import { Panels, rewriteFold, rewriteLabelledTabs } from './panels.ts';
import { StreamedBlocks } from './streamed.ts';
import { rewriteSuperscript } from './superscripts.ts';

/** Most elements have none of these in their class, and are spared the closer looks. */
const TELLING_CLASS = /math|tex|line|ln|gutter|num|tab|lang/;
const MATH_SCRIPT = /mathjax|katex/i;

const isOpaque = oneOf('svg style textarea select');
const isCode = oneOf('pre code kbd samp tt');

/** The element after the one at `place`. */
function elementAfter({ children }: PageElement, place: number): PageElement | undefined {
  for (let at = place + 1; at < children.length; at++) {
    const node = children[at];
    if (typeof node === 'object') return node;
  }
  return undefined;
}

class IdiomRewriter {
  readonly streamed = new StreamedBlocks();
  /** The page loads a script that draws the formulas in its text. */
  drawsFormulas = false;
  private readonly panels = new Panels();
  private readonly listingTables = new Set<PageElement>();

  walk(parent: PageElement, inListing: boolean): void {
    const { children } = parent;
    for (let place = 0; place < children.length; place++) {
      const child = children[place];
      if (typeof child === 'object' && !isOpaque(child.tag)) this.visit(child, parent, place, inListing);
    }
  }

  private visit(element: PageElement, parent: PageElement, place: number, inListing: boolean): void {
    const { tag, attributes } = element;
    if (tag === 'script') {
      this.drawsFormulas ||= MATH_SCRIPT.test(attributes.get('src') ?? '');
      if (element.children.length > 0 && rewriteFormula(element, '')) removeDrawing(parent, place);
      return;
    }
    if ((tag === 'math' || tag === 'mjx-container') && rewriteFormula(element, '')) return;
    if (attributes !== NO_ATTRIBUTES) this.visitNamed(element, parent, place, inListing);
    if (tag === 'button' || isHeading(tag) || tag === 'dt') rewriteFold(element, elementAfter(parent, place));
    const { waitingTabs } = this.panels;
    this.walk(element, inListing || tag === 'pre');
    // Tabs within a panel have no panels outside it.
    if (attributes.role === 'tabpanel') this.panels.waitingTabs = waitingTabs;
    if (tag === 'sup' || tag === 'sub') rewriteSuperscript(element, parent.children[place + 1]);
    if (tag === 'table' && this.listingTables.has(element)) rewriteListingTable(element, inListing);
  }

  private visitNamed(element: PageElement, parent: PageElement, place: number, inListing: boolean): void {
    const classes = classOf(element);
    const id = element.attributes.id;
    if (id?.includes(':')) this.streamed.visit(element, id, place);
    const isTelling = TELLING_CLASS.test(classes);
    this.panels.visit(element, isTelling ? classes : '');
    if (!isTelling && !inListing) return;
    if (isLineNumbers(element, classes, inListing)) this.removeLineNumbers(element);
    if (!isTelling || inListing || rewriteFormula(element, classes)) return;
    if (classes.includes('tab')) rewriteLabelledTabs(element, elementAfter(parent, place));
    // The badge that names a listing's language.
    if (classes === 'lang' && elementAfter(parent, place)?.tag === 'pre') recast(element, 'span', []);
  }

  private removeLineNumbers(element: PageElement): void {
    if (element.tag === 'td') {
      let table = element.parent;
      while (table && table.tag !== 'table') table = table.parent;
      if (table) this.listingTables.add(table);
    }
    recast(element, 'span', []);
  }
}

function findFormulasInText(element: PageElement): void {
  if (isCode(element.tag) || element.tag === 'math') return;
  for (const child of element.children) if (typeof child !== 'string') findFormulasInText(child);
  rewriteFormulasInText(element);
}

export function rewriteIdioms(page: PageElement): void {
  const rewriter = new IdiomRewriter();
  rewriter.walk(page, false);
  rewriter.streamed.move();
  if (rewriter.drawsFormulas) findFormulasInText(page);
}
