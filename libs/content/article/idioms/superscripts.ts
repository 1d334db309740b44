// Raised and lowered text is written so that it cannot run into its base: 2^16, H₂O, x_max.
import { findElement } from '../elements.ts';
import type { PageElement } from '../tags.ts';
import { collapse, rawTextOf } from '../text.ts';

/** What reads the same on the line: marks such as ®, † and [1]. */
const MARK = /^(?:[^\p{L}\p{N}+−-]+|\[.*\]|\(.*\)|TM|SM)$/u;
/** The endings of ordinals and of French abbreviations. */
const ENDING = /^(?:st|nd|rd|th|er|re|ère|ème|nde|me|lle|os|as)$/i;
const SIMPLE = /^(?:[+−-]?\d+|\p{L}+|[+−-])$/u;
const LOWERED_DIGITS = '₀₁₂₃₄₅₆₇₈₉';

const isLink = ({ tag, attributes }: PageElement): boolean => tag === 'a' && attributes.href !== undefined;

function firstCharacterOf(node: PageElement | string | undefined): string {
  return typeof node === 'object' ? firstCharacterOf(node.children[0]) : (node?.charAt(0) ?? '');
}

function enclose({ children }: PageElement, before: string, after: string): void {
  children.unshift(before);
  children.push(after);
}

/** Rewrites a `sup` or `sub`, given the node that follows it. */
export function rewriteSuperscript(element: PageElement, next: PageElement | string | undefined): void {
  const text = collapse(rawTextOf(element));
  const isRaised = element.tag === 'sup';
  // A whole remark in small print is no exponent.
  if (!text || MARK.test(text) || (isRaised && ENDING.test(text)) || text.split(' ', 6).length > 5) return;
  const link = findElement(element, isLink);
  if (isRaised && (link || (element.parent && isLink(element.parent) && element.parent.children.length === 1))) {
    enclose(link ?? element, '[', ']');
  } else if (!isRaised && /^\d+$/.test(text)) {
    element.children = [text.replace(/\d/g, (digit) => LOWERED_DIGITS.charAt(Number(digit)))];
  } else {
    const sign = isRaised ? '^' : '_';
    const standsAlone = SIMPLE.test(text) && !/[\p{L}\p{N}]/u.test(firstCharacterOf(next));
    if (standsAlone) element.children = [sign + text];
    else enclose(element, `${sign}(`, ')');
  }
}
