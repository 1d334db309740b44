// The `rules` of a crawl file.
import * as z from 'zod';
import { compileRoute } from '../scope/index.ts';
import { type Fields, fields, isPathShorthand, locale, localised, namesOf } from './fields.ts';
import { nearest } from './nearest.ts';
import { placeholdersOf, problemInBody, type RequestTemplate, TEMPLATE_KEYS } from './templates.ts';
import { listOf, mapOf, text, textThat } from './values.ts';

/** Where a rule finds links. It has one of `select`, `path`, `header` and `url`. */
export interface LinkSource extends Omit<RequestTemplate, 'url'> {
  readonly select?: string | undefined;
  readonly path?: string | undefined;
  readonly header?: string | undefined;
  readonly url?: string | undefined;
}

const SOURCE_KEYS = {
  select: text.optional().describe('A CSS selector for links, or for what holds them.'),
  path: text.optional().describe('A JSON path to URLs.'),
};

const NEXT_KEYS = {
  ...SOURCE_KEYS,
  header: textThat((name) => /^link$/i.test(name), 'Link, the one header that names a next page')
    .optional()
    .describe('Link: follow that header\'s rel="next".'),
  ...TEMPLATE_KEYS,
  url: TEMPLATE_KEYS.url.optional(),
};

/** Text stands for a selector, or for a JSON path if it starts with `$`. */
function sourceOf(written: unknown): unknown {
  if (written instanceof Object || written === null) return written;
  return isPathShorthand(String(written)) ? { path: written } : { select: written };
}

const WAYS = ['select', 'path', 'header', 'url'] as const;

function linkSource(keys: typeof SOURCE_KEYS, id: string): z.ZodType<LinkSource> {
  const ways = WAYS.filter((way) => way in keys);
  const source: z.ZodType<LinkSource> = mapOf(keys);
  const checked = source
    .refine((given) => ways.filter((way) => given[way]).length === 1, `give one of ${ways.join(', ')}`)
    .refine(({ url, form, json }) => url || !(form || json), 'a form or json needs the url to send it to');
  return z.preprocess(sourceOf, checked).meta({ id });
}

const request: z.ZodType<RequestTemplate> = z
  .preprocess(
    (written) => (written instanceof Object || written === null ? written : { url: written }),
    mapOf(TEMPLATE_KEYS),
  )
  .meta({ id: 'enqueue' });

const ruleKeys = mapOf({
  match: listOf(textThat(compileRoute, 'a pattern')).describe('The paths that it applies to, as in /u/:user/*.'),
  locale: locale.optional().describe('How these pages write numbers and dates, such as de-DE.'),
  fields: fields.optional().describe('What to pick out of these pages.'),
  next: listOf(linkSource(NEXT_KEYS, 'next')).default([]).describe('The next page: same depth, same rule.'),
  follow: listOf(linkSource(SOURCE_KEYS, 'follow')).default([]).describe('The links to follow.'),
  enqueue: listOf(request).default([]).describe('Requests built from fields, as in /u/{fans}/followers.'),
  edges: listOf(mapOf({ from: text, to: text }))
    .default([])
    .describe('The fields whose values make the graph for weft rank --graph fields.'),
});

export type Rule = z.output<typeof ruleKeys>;

export const isTemplate = (source: LinkSource): source is RequestTemplate => source.url !== undefined;

const templatesOf = ({ next, enqueue }: Rule): RequestTemplate[] => [...next.filter(isTemplate), ...enqueue];

const rule = ruleKeys.superRefine((given, context) => {
  const { match, fields, edges } = given;
  const known = [...match.flatMap((pattern) => compileRoute(pattern).names), ...namesOf(fields)];
  const refuse = (message: string, path: (string | number)[]): void =>
    context.addIssue({ code: 'custom', path, message });
  const check = (name: string, path: (string | number)[]): void => {
    if (known.includes(name)) return;
    const guess = nearest(name, known);
    const hint = guess ? `the nearest is "${guess}"` : `it has ${known.join(', ') || 'none'}`;
    refuse(`"${name}" is not a field of this rule; ${hint}`, path);
  };
  if (match.length === 0) refuse('give a path, or "*" for all', ['match']);
  for (const key of ['next', 'enqueue'] as const) {
    for (const [at, source] of given[key].entries()) {
      if (!isTemplate(source)) continue;
      const problem = problemInBody(source, known);
      if (problem) refuse(problem, [key, at]);
      else for (const name of placeholdersOf(source)) check(name, [key, at]);
    }
  }
  for (const [at, edge] of edges.entries())
    for (const end of ['from', 'to'] as const) check(edge[end], ['edges', at, end]);
});

export const rules = listOf(rule);

export const steers = ({ next, follow, enqueue }: Rule): boolean => next.length + follow.length + enqueue.length > 0;

export const sendsPosts = (all: readonly Rule[]): boolean =>
  all.flatMap(templatesOf).some(({ form, json }) => form || json);

/** The rules, with each typed field under the nearest locale: its own, its rule's or the crawl's. */
export const withLocales = (all: readonly Rule[], crawlLocale: string | undefined): Rule[] =>
  all.map((each) => (each.fields ? { ...each, fields: localised(each.fields, each.locale ?? crawlLocale) } : each));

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
  all.filter(steers).map((each) => {
    const { match, next, follow, enqueue, fields } = each;
    const usedFields = templatesOf(each)
      .flatMap(placeholdersOf)
      .map((name) => fieldsAlong(name, fields));
    return { match, next, follow, enqueue, usedFields };
  });
