// A formula becomes one `math` element that holds its TeX, however the page shows it.
import { createElement, findElement, recast } from '../elements.ts';
import type { PageElement } from '../tags.ts';
import { collapse, rawTextOf } from '../text.ts';
import { texOfMathml } from './mathml.ts';

/** The wrappers of KaTeX, MathJax, MediaWiki, Sphinx, Pandoc, Python-Markdown and WordPress. */
const FORMULA_CLASS = /(?:^|\s)(?:katex|katex-display|mwe-math-element|math|arithmatex|latex)(?:\s|$)/;
/** What MathJax 2 draws beside the script that holds the source. */
const DRAWING_CLASS = /^MathJax(?:_\w+)?(?:\s|$)|\bMathJax_CHTML\b/;
const DELIMITED = /^(?:\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|(\\begin\{.*))$/s;
/** No formula holds an opening delimiter, so a search ends at the next one and stays linear. */
const IN_TEXT = /\\\(((?:[^\\]|\\[^()]){1,2000})\\\)|\\\[((?:[^\\]|\\[^[\]]){1,2000})\\\]|\$\$([^$]{1,2000})\$\$/;

interface Formula {
  readonly tex: string;
  readonly isDisplayed: boolean;
}

const isTexAnnotation = ({ tag, attributes }: PageElement): boolean =>
  tag === 'annotation' && /tex/i.test(attributes.get('encoding')?.replace(/^text\//, '') ?? '');

function fromMathml(math: PageElement): Formula {
  const annotation = findElement(math, isTexAnnotation);
  const source = annotation ? rawTextOf(annotation) : math.attributes.get('alttext');
  const tex = source?.trim().replace(/^\{\\(?:display|text)style (.*)\}$/s, '$1') || texOfMathml(math);
  return { tex, isDisplayed: math.attributes.get('display') === 'block' };
}

/** The source that a script would have drawn. Sphinx puts the equation's number before it. */
function fromSource(element: PageElement): Formula | undefined {
  const source = element.children.filter((child) => typeof child === 'string').join('');
  const match = DELIMITED.exec(source.trim());
  if (!match) return undefined;
  const [, inline, bracketed, doubled, single, environment] = match;
  const displayed = bracketed ?? doubled ?? environment;
  return { tex: displayed ?? inline ?? single ?? '', isDisplayed: displayed !== undefined };
}

function formulaOf(element: PageElement, classes: string): Formula | undefined {
  const { tag, attributes, block } = element;
  if (tag === 'math') return fromMathml(element);
  if (tag === 'script') return { tex: rawTextOf(element), isDisplayed: !!attributes.get('type')?.includes('display') };
  if (tag !== 'mjx-container' && !FORMULA_CLASS.test(classes)) return undefined;
  if (tag === 'img') return { tex: attributes.get('alt') ?? '', isDisplayed: false };
  // A block of this class may be a whole text about mathematics.
  if (block) return fromSource(element);
  const math = findElement(element, (inner) => inner.tag === 'math');
  return math ? fromMathml(math) : fromSource(element);
}

/** On one line, so without its comments. */
const tidy = (tex: string): string => collapse(tex.replace(/(?<!\\)%.*/g, ''));

/** Whether the element was a formula. */
export function rewriteFormula(element: PageElement, classes: string): boolean {
  const formula = formulaOf(element, classes);
  const tex = formula && tidy(formula.tex);
  if (!formula || !tex) {
    if (element.tag === 'math') recast(element, 'span', []);
    return false;
  }
  recast(element, 'math', [tex]);
  element.block = formula.isDisplayed;
  return true;
}

/** Empties what MathJax drew of the formula whose script is at `place`. */
export function removeDrawing({ children }: PageElement, place: number): void {
  for (const node of children.slice(Math.max(0, place - 3), place)) {
    if (typeof node !== 'string' && DRAWING_CLASS.test(node.attributes.class ?? '')) recast(node, 'span', []);
  }
}

/** Finds formulas in an element's own text, as MathJax and KaTeX do on a page that loads them. */
export function rewriteFormulasInText(element: PageElement): void {
  element.children = element.children.flatMap((child) => {
    if (typeof child !== 'string') return [child];
    // Each match gives its three groups, of which the first is the inline form.
    return child.split(IN_TEXT).flatMap((part: string | undefined, at): (PageElement | string)[] => {
      if (at % 4 === 0) return part ? [part] : [];
      const tex = tidy(part ?? '');
      return tex ? [{ ...createElement('math', element, [tex]), block: at % 4 !== 1 }] : [];
    });
  });
}
