// Requests that a rule builds from its fields: a URL, and for a POST its body.
import * as z from 'zod';
import { text } from './values.ts';

type FormValue = string | number | boolean;

export interface RequestTemplate {
  readonly url: string;
  readonly form?: Readonly<Record<string, FormValue | readonly FormValue[]>> | undefined;
  readonly json?: object | undefined;
}

/** `{name}` in a URL's template. A dot leads into nested items. */
export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** In a body, a brace before a space or a quote is the text's own, as in GraphQL and JSON. */
export const BODY_PLACEHOLDER = /\{([^{}\s"][^{}]*)\}/g;

const formValue = z.union([z.string(), z.number(), z.boolean()]);
const formValues = z.union([formValue, z.array(formValue)], { error: 'expected text. Put a {field} in quotes' });

/** The keys of a `RequestTemplate`. */
export const TEMPLATE_KEYS = {
  url: text.describe('A URL built from fields, as in /api/items?after={cursor}.'),
  form: z.record(z.string(), formValues, 'expected "name: value" lines').optional().describe('POST these as a form.'),
  json: z
    .union([z.record(z.string(), z.unknown()), z.array(z.unknown())], { error: 'expected keys and values, or a list' })
    .optional()
    .describe('POST this as JSON.'),
};

/** A value and all that it holds, at any depth. */
const partsOf = (value: unknown): unknown[] =>
  value instanceof Object ? [value, ...Object.values(value).flatMap(partsOf)] : [value];

const textsOf = ({ form, json }: RequestTemplate): string[] =>
  partsOf(form ?? json).filter((part) => typeof part === 'string');

const namesIn = (written: string, placeholder: RegExp): string[] =>
  [...written.matchAll(placeholder)].map(([, name = '']) => name);

/** The names of the fields that a request is built from. */
export const placeholdersOf = (template: RequestTemplate): string[] => [
  ...namesIn(template.url, PLACEHOLDER),
  ...textsOf(template).flatMap((written) => namesIn(written, BODY_PLACEHOLDER)),
];

/** What is wrong with a template's body, if anything. `known` are the rule's fields. */
export function problemInBody(template: RequestTemplate, known: readonly string[]): string | undefined {
  if (template.form && template.json) return 'give form or json, not both';
  // YAML reads {name} without quotes as a map with one empty key.
  const unquoted = known.find((name) =>
    partsOf(template.json).some((part) => JSON.stringify(part) === JSON.stringify({ [name]: null })),
  );
  if (unquoted) return `put {${unquoted}} in quotes`;
  for (const written of textsOf(template)) {
    const [name] = namesIn(written, BODY_PLACEHOLDER);
    if (name && /[{}]/.test(written.replace(BODY_PLACEHOLDER, ''))) {
      return `{${name}} stands inside a query, which a page's text could then change. Pass it in a key of its own, such as GraphQL's variables. If it is no field, write { ${name} }`;
    }
  }
  return undefined;
}
