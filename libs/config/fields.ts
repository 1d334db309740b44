// A rule's `fields`: what to pick out of a page, and how to read it.
import * as z from 'zod';
import { messageOf, UsageError } from '../base/index.ts';
import { choice, mapOf, parsedBy, text, yesOrNo } from './values.ts';

export type FieldType = 'number' | 'integer' | 'boolean' | 'date' | 'json';

export interface Field {
  readonly select?: string | undefined;
  readonly path?: string | undefined;
  readonly attr?: string | undefined;
  readonly html?: boolean | undefined;
  readonly absolute?: boolean | undefined;
  readonly pattern?: string | undefined;
  readonly type?: FieldType | undefined;
  readonly locale?: string | undefined;
  readonly all?: boolean | undefined;
  readonly fields?: Fields | undefined;
}

export type Fields = Readonly<Record<string, Field>>;

/** No CSS selector starts with `$`, so text that does stands for `{ path }`. */
export const isPathShorthand = (written: string): boolean => written.trimStart().startsWith('$');

/** A JSON path with the `$` that may be left out. */
export function wholePath(path: string): string {
  if (path.startsWith('$')) return path;
  return /^[.[]/.test(path) ? `$${path}` : `$.${path}`;
}

export const locale = parsedBy((written) => {
  const refusal = new UsageError(`${JSON.stringify(written)} is not a known locale. Give one like en-US, en-GB or de`);
  try {
    const [known] = Intl.NumberFormat.supportedLocalesOf(written.replaceAll('_', '-'));
    if (known) return known;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw refusal;
});

const expression = parsedBy((source) => {
  try {
    new RegExp(source);
    return source;
  } catch (error) {
    throw new UsageError(`this is not a regular expression (${messageOf(error).replace(/^.*: /, '')})`);
  }
});

const fieldName = z.string().regex(/^(?!__proto__$)[^\d.{}\s][^.{}]*$/);

export const fields: z.ZodType<Fields> = z.lazy(() =>
  z.record(fieldName, field, {
    error: ({ code }) =>
      code === 'invalid_key'
        ? "a field's name cannot start with a digit, or hold a dot or a brace"
        : 'expected "name: selector" lines',
  }),
);

const fieldKeys = mapOf({
  select: text.optional().describe('A CSS selector. Left out, it is the item itself, or the whole page.'),
  path: text
    .optional()
    .describe('A JSON path, as in $.items[*].id: into the response, the item, or what select finds.'),
  attr: text.optional().describe('Take this attribute rather than the text.'),
  html: yesOrNo.optional().describe('Take the HTML inside the element rather than the text.'),
  absolute: yesOrNo.optional().describe('Resolve the value as a link.'),
  pattern: expression.optional().describe('A regular expression: keep its first group, or else its match.'),
  type: choice('number', 'integer', 'boolean', 'date', 'json')
    .optional()
    .describe('Read the value as this. One that is ambiguous or cannot be read is null.'),
  locale: locale.optional().describe('How this number or date is written, such as de-DE.'),
  all: yesOrNo.optional().describe('A list of every match rather than the first.'),
  fields: fields.optional().describe('Make each match an item with these fields.'),
})
  .refine(({ attr, html }) => !(attr && html), 'give attr or html, not both')
  .refine(({ path, html }) => !(path && html), 'give path or html, not both')
  .refine(
    ({ path, attr, html, absolute, pattern, type, fields }) =>
      !(fields && ((attr && !path) || html || absolute || pattern || type)),
    'an item has fields and no value of its own. Move attr, html, absolute, pattern or type into one of them',
  );

function spelledOut(written: unknown): unknown {
  if (typeof written !== 'string') return written;
  return isPathShorthand(written) ? { path: written } : { select: written };
}

const field: z.ZodType<Field> = z.preprocess(spelledOut, fieldKeys).meta({ id: 'field' });

/** The fields that hold values, by their dotted names. */
export const namesOf = (all: Fields = {}): string[] =>
  Object.entries(all).flatMap(([name, { fields }]) => (fields ? namesOf(fields).map((sub) => `${name}.${sub}`) : name));

/** Hands a locale down to the numbers and dates that name none. Other fields stay as written, and so keep their stamp. */
export function localised(all: Fields, outer: string | undefined): Fields {
  const withLocale = (each: Field): Field => {
    const nearest = each.locale ?? outer;
    if (each.fields) return { ...each, fields: localised(each.fields, nearest) };
    return each.type && nearest ? { ...each, locale: nearest } : each;
  };
  return Object.fromEntries(Object.entries(all).map(([name, each]) => [name, withLocale(each)]));
}
