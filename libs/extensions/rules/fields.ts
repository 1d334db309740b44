import { load } from 'cheerio';
import type { Field, Fields } from '../../config/index.ts';
import type { Selection } from '../../content/document/index.ts';
import type { UnreadValues } from '../../model/index.ts';
import { percentDecoded } from '../../scope/index.ts';
import { eachOf, type RulePage, valuesAt } from './page.ts';
import type { FieldValues } from './rule-set.ts';
import { numericText, tidyText } from './text.ts';
import { type Reading, readAs, readJson } from './types/index.ts';

const URL_ATTRIBUTE = /^(href|src|action)$/;
const EXAMPLE_LENGTH = 60;

/** What a field is picked from, and what it finds: an element, or a value in JSON. */
type Item = { readonly element: Selection } | { readonly json: unknown };

function textIn(element: Selection, { attr, html, path, type }: Field): string | undefined {
  if (attr) {
    const attributes = new Map(Object.entries(element[0]?.attribs ?? {}));
    return attributes.get(attr) ?? attributes.get(attr.toLowerCase());
  }
  if (html) return element.html() ?? undefined;
  if (path || type === 'json') return element.text();
  return type === 'number' || type === 'integer' ? numericText(element) : tidyText(element);
}

function partOf(text: string, { attr, absolute, pattern }: Field): string | undefined {
  if (!pattern) return text.trim();
  const found = new RegExp(pattern).exec(text.trim());
  const part = found?.slice(1).find((group) => group !== undefined);
  if (part === undefined) return found?.[0];
  // Decoded like the named parts of `match`. Otherwise one name would have two spellings, and be two nodes of a graph.
  return !absolute && URL_ATTRIBUTE.test(attr ?? '') ? percentDecoded(part) : part;
}

/** Picks fields out of one page, and keeps count of the values that it could not read. */
export class FieldPicker {
  private readonly page: RulePage;
  private readonly unread = new Map<string, UnreadValues>();

  constructor(page: RulePage) {
    this.page = page;
  }

  get unreadValues(): UnreadValues[] {
    return [...this.unread.values()];
  }

  /** A field that finds nothing is null, or an empty list. */
  pick(fields: Fields, item?: Item, prefix = ''): FieldValues {
    return Object.fromEntries(
      Object.entries(fields).map(([name, field]) => [name, this.pickOne(field, item, prefix + name)]),
    );
  }

  private pickOne(field: Field, item: Item | undefined, name: string): unknown {
    const values: unknown[] = [];
    for (const found of this.matchesOf(field, item, name)) {
      const value = field.fields ? this.pick(field.fields, found, `${name}.`) : this.valueOf(found, field, name);
      if (value === undefined) continue;
      if (!field.all) return value;
      values.push(value);
    }
    return field.all ? values : null;
  }

  private *matchesOf(field: Field, item: Item | undefined, name: string): Generator<Item> {
    const { select, path, all = false } = field;
    if (!path) {
      yield* this.selected(select, item);
      return;
    }
    const holders = item || select ? this.selected(select, item) : [undefined];
    for (const holder of holders) {
      for (const json of valuesAt(path, this.jsonIn(holder, field, name), all)) yield { json };
    }
  }

  /** In JSON, a selector searches a string as HTML. */
  private selected(select: string | undefined, item: Item | undefined): Item[] {
    const asItems = (elements: Selection[]): Item[] => elements.map((element) => ({ element }));
    if (!item) return asItems(this.page.find(select ?? ':root'));
    if (!select) return [item];
    if ('element' in item) return asItems(eachOf(item.element.find(select)));
    return typeof item.json === 'string' ? asItems(eachOf(load(item.json, null, false).root().find(select))) : [];
  }

  /** The JSON that a path starts from: the response's, an item's, or that in an element's text or attribute. */
  private jsonIn(holder: Item | undefined, field: Field, name: string): unknown {
    if (!holder) return this.valueOrNull(this.page.json, this.page.document.text, name);
    if ('json' in holder) return holder.json;
    const text = textIn(holder.element, field)?.trim();
    return text ? this.valueOrNull(readJson(text), text, name) : null;
  }

  /** Undefined passes the match over. Null is a value that is empty, or that its type could not read. */
  private valueOf(found: Item, field: Field, name: string): unknown {
    const { absolute, pattern, type, locale } = field;
    let value = 'json' in found ? found.json : textIn(found.element, field);
    if (absolute && value) value = typeof value === 'string' ? this.page.resolve(value) : undefined;
    if (typeof value === 'string' || (pattern && typeof value === 'number')) value = partOf(String(value), field);
    else if (pattern) return undefined;
    if (!type || value === undefined) return value;
    if (value === '') return null;
    if (type !== 'json') return this.valueOrNull(readAs(type, value, locale), value, name);
    return typeof value === 'string' ? this.valueOrNull(readJson(value), value, name) : value;
  }

  private valueOrNull(reading: Reading, given: unknown, field: string): unknown {
    if ('value' in reading) return reading.value;
    const { reason } = reading;
    const key = `${reason} ${field}`;
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    const { count = 0, example = text.slice(0, EXAMPLE_LENGTH) } = this.unread.get(key) ?? {};
    this.unread.set(key, { field, reason, count: count + 1, example });
    return null;
  }
}
