// Notes and warnings, as documentation tools mark them.
import { classOf, elementsOf } from '../elements.ts';
import { isHeading, oneOf, type PageElement } from '../tags.ts';
import { collapse, textOf } from '../text.ts';

const KINDS = `note tip hint info important attention caution warning danger error seealso todo success question
  failure bug example abstract quote`;
const KIND = new RegExp(`(?:^|[\\s_-])(${KINDS.split(/\s+/).join('|')})(?=\\s|$)`);
/** A class that says "admonition", or one of the kinds that is a whole class in DocBook and needs no other. */
const ADMONITION =
  /(?:^|\s)(?:(?:[a-z]+-)?(?:admonition|callout|alert|aside)|admonitionblock|custom-block|notecard|note|tip|important|caution|warning)(?=\s|$)/;
const TITLE_CLASS = /title|heading|\blabel\b/i;
const MAX_TITLE = 200;

const canBeAdmonition = oneOf('div aside section blockquote details');

export interface Admonition {
  /** Its kind, its title, or both: `Warning: Copy the card first`. */
  readonly label: string;
  /** The element that the label stands for. */
  readonly title: PageElement | undefined;
}

function kindOf(element: PageElement, classes: string): string | undefined {
  const kind = KIND.exec(classes)?.[1] ?? KIND.exec(element.attributes.get('data-callout') ?? '')?.[1];
  if (kind === 'seealso') return 'See also';
  return kind && kind.charAt(0).toUpperCase() + kind.slice(1);
}

const isTitle = (element: PageElement): boolean =>
  element.tag === 'summary' || isHeading(element.tag) || TITLE_CLASS.test(classOf(element));

export function admonitionOf(element: PageElement, dropped: ReadonlySet<PageElement>): Admonition | undefined {
  if (!canBeAdmonition(element.tag)) return undefined;
  const classes = classOf(element);
  const kind = kindOf(element, classes);
  const isNamed = element.tag === 'details' ? kind !== undefined : ADMONITION.test(classes);
  if (!isNamed || (!kind && !classes.includes('admonition'))) return undefined;
  const first = elementsOf(element).find((child) => !dropped.has(child));
  const words = first && isTitle(first) ? collapse(textOf(first, dropped)) : '';
  if (!words || words.length > MAX_TITLE) return { label: kind ?? 'Note', title: undefined };
  const namesKind = !kind || words.toLowerCase().startsWith(kind.toLowerCase());
  return { label: namesKind ? words : `${kind}: ${words}`, title: first };
}
