// The parts of a crawl file that have no flag: `login` and `rules`.
import * as z from 'zod';
import { messageOf, UsageError } from '../base/index.ts';
import { isHttp } from '../model/index.ts';
import { compilePattern, compileRoute } from '../scope/index.ts';
import { nearest } from './nearest.ts';
import { listOf, mapOf, parsedBy, text, textThat, yesOrNo } from './values.ts';
import { hasVariable } from './variables.ts';

/** What to pick out of a page. */
export interface Field {
  readonly select?: string | undefined;
  readonly attr?: string | undefined;
  readonly html?: boolean | undefined;
  readonly absolute?: boolean | undefined;
  readonly pattern?: string | undefined;
  readonly all?: boolean | undefined;
  readonly fields?: Fields | undefined;
}

export type Fields = Readonly<Record<string, Field>>;

/** `{name}` in an `enqueue` template. A dot leads into nested items. */
export const PLACEHOLDER = /\{([^{}]+)\}/g;

const expression = parsedBy((source) => {
  try {
    new RegExp(source);
    return source;
  } catch (error) {
    throw new UsageError(`this is not a regular expression (${messageOf(error).replace(/^.*: /, '')})`);
  }
});

const fieldName = z.string().regex(/^(?!__proto__$)[^\d.{}\s][^.{}]*$/);

const fields: z.ZodType<Fields> = z.lazy(() =>
  z.record(fieldName, field, {
    error: ({ code }) =>
      code === 'invalid_key'
        ? "a field's name cannot start with a digit, or hold a dot or a brace"
        : 'expected "name: selector" lines',
  }),
);

const fieldKeys = mapOf({
  select: text.optional().describe('A CSS selector. Left out, it is the item itself, or the whole page.'),
  attr: text.optional().describe('Take this attribute rather than the text.'),
  html: yesOrNo.optional().describe('Take the HTML inside the element rather than the text.'),
  absolute: yesOrNo.optional().describe('Resolve the value as a link.'),
  pattern: expression.optional().describe('A regular expression: keep its first group, or else its match.'),
  all: yesOrNo.optional().describe('A list of every match rather than the first.'),
  fields: fields.optional().describe('Make each match an item with these fields.'),
})
  .refine(({ attr, html }) => !(attr && html), 'give attr or html, not both')
  .refine(
    ({ attr, html, absolute, pattern, fields }) => !(fields && (attr || html || absolute || pattern)),
    'an item has fields and no value of its own. Move attr, html, absolute or pattern into one of them',
  );

const field: z.ZodType<Field> = z
  .preprocess((value) => (typeof value === 'string' ? { select: value } : value), fieldKeys)
  .meta({ id: 'field' });

const namesOf = (all: Fields = {}): string[] =>
  Object.entries(all).flatMap(([name, { fields }]) => (fields ? namesOf(fields).map((sub) => `${name}.${sub}`) : name));

const rule = mapOf({
  match: listOf(textThat(compileRoute, 'a pattern')).describe('The paths that it applies to, as in /u/:user/*.'),
  fields: fields.optional().describe('What to pick out of these pages.'),
  next: listOf(text).default([]).describe('A selector for the next page: same depth, same rule.'),
  follow: listOf(text).default([]).describe('A selector for the links to follow.'),
  enqueue: listOf(text).default([]).describe('URLs built from fields, as in /u/{fans}/followers.'),
  edges: listOf(mapOf({ from: text, to: text }))
    .default([])
    .describe('The fields whose values make the graph for weft rank --graph fields.'),
}).superRefine(({ match, fields, enqueue, edges }, context) => {
  const known = [...match.flatMap((pattern) => compileRoute(pattern).names), ...namesOf(fields)];
  const check = (name: string, ...path: (string | number)[]): void => {
    if (known.includes(name)) return;
    const guess = nearest(name, known);
    const hint = guess ? `the nearest is "${guess}"` : `it has ${known.join(', ') || 'none'}`;
    context.addIssue({ code: 'custom', path, message: `"${name}" is not a field of this rule; ${hint}` });
  };
  if (match.length === 0) context.addIssue({ code: 'custom', path: ['match'], message: 'give a path, or "*" for all' });
  for (const [at, template] of enqueue.entries()) {
    for (const [, name = ''] of template.matchAll(PLACEHOLDER)) check(name, 'enqueue', at);
  }
  for (const [at, edge] of edges.entries())
    for (const end of ['from', 'to'] as const) check(edge[end], 'edges', at, end);
});

const isUrl = (url: string): boolean => hasVariable(url) || isHttp(URL.parse(url)?.href ?? '');

const loginUrl = parsedBy((url) => {
  if (/^[^/]*\/\/[^/]*@/.test(url)) throw new UsageError('the URL holds a user name. Give that as basicAuth');
  if (!isUrl(url)) throw new UsageError('give the whole URL, as in https://site.example/login');
  return url;
});

const typed = z.union([z.string(), z.number().transform(String), z.boolean()], { error: 'expected text in quotes' });

export const login = mapOf({
  url: loginUrl.describe('The page with the login form.'),
  form: text.optional().describe('A selector for the form. By default, the one with a password box.'),
  fields: z.record(z.string(), typed, 'expected "name: value" lines').describe("What to type, by the inputs' names."),
  success: text.describe('A selector that only a logged-in page matches.'),
  logout: listOf(textThat(compilePattern, 'a pattern')).default([]).describe('More URLs that would end the session.'),
});

export const rules = listOf(rule);

export type Login = z.output<typeof login>;
export type Rule = z.output<typeof rule>;

export const steers = ({ next, follow, enqueue }: Rule): boolean => next.length + follow.length + enqueue.length > 0;

/** The fields along a dotted name such as `rows.id`, each without the fields inside it. */
function fieldsAlong(name: string, fields: Fields | undefined): object[] {
  const along: object[] = [];
  let level = fields;
  for (const key of name.split('.')) {
    along.push({ ...level?.[key], fields: null });
    level = level?.[key]?.fields;
  }
  return along;
}

/** All that decides which links these rules follow, to be compared with that of other rules. */
export const linkFollowingOf = (all: readonly Rule[]): unknown =>
  all.filter(steers).map(({ match, next, follow, enqueue, fields }) => {
    const placeholders = [...enqueue.join().matchAll(PLACEHOLDER)];
    const usedFields = placeholders.map(([, name = '']) => fieldsAlong(name, fields));
    return { match, next, follow, enqueue, usedFields };
  });
