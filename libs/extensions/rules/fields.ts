import type { Field, Fields } from '../../config/index.ts';
import type { Document, Selection } from '../../content/document/index.ts';
import { percentDecoded } from '../../scope/index.ts';
import type { FieldValues } from './rule-set.ts';

type Node = Selection[number]['children'][number];

const UNSEEN = /^(script|style|template)$/;
const BREAKING =
  /^(br|p|div|li|dd|dt|tr|td|th|h[1-6]|ul|ol|table|section|article|header|footer|blockquote|pre|option)$/;
const URL_ATTRIBUTE = /^(href|src|action)$/;

/** The text that a reader sees: scripts are left out, and the words of two blocks do not run together. */
function textOf(nodes: readonly Node[]): string {
  let text = '';
  for (const node of nodes) {
    const name = 'attribs' in node ? node.name : '';
    if (node.nodeType === 3) text += node.data;
    else if ('children' in node && !UNSEEN.test(name)) {
      text += BREAKING.test(name) ? ` ${textOf(node.children)} ` : textOf(node.children);
    }
  }
  return text;
}

export const tidyText = (element: Selection): string =>
  textOf(element[0]?.children ?? [])
    .replace(/\s+/g, ' ')
    .trim();

function rawValueIn(element: Selection, { attr, html }: Field): string | null | undefined {
  if (!attr) return html ? element.html() : tidyText(element);
  const attributes = new Map(Object.entries(element[0]?.attribs ?? {}));
  return attributes.get(attr) ?? attributes.get(attr.toLowerCase());
}

function valueIn(element: Selection, field: Field, document: Document): string | undefined {
  const { attr, absolute, pattern } = field;
  let value = rawValueIn(element, field);
  if (absolute && value) value = document.resolve(value);
  if (typeof value !== 'string') return undefined;
  if (!pattern) return value.trim();
  const found = new RegExp(pattern).exec(value.trim());
  const part = found?.slice(1).find((group) => group !== undefined);
  if (part === undefined) return found?.[0];
  // Decoded like the named parts of `match`. Otherwise one name would have two spellings, and be two nodes of a graph.
  return !absolute && URL_ATTRIBUTE.test(attr ?? '') ? percentDecoded(part) : part;
}

function pickOne(field: Field, document: Document, item: Selection | undefined): unknown {
  const { select, all, fields } = field;
  const matches = select ? (item?.find(select) ?? document.find(select)) : (item ?? document.find(':root'));
  const values: unknown[] = [];
  for (let at = 0; at < matches.length && (all || values.length === 0); at++) {
    const value = fields ? pickFields(fields, document, matches.eq(at)) : valueIn(matches.eq(at), field, document);
    if (value !== undefined) values.push(value);
  }
  return all ? values : (values[0] ?? null);
}

/** A field that finds nothing is null, or an empty list. */
export const pickFields = (fields: Fields, document: Document, item?: Selection): FieldValues =>
  Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, pickOne(field, document, item)]));
