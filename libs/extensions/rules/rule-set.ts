import { hash } from 'node:crypto';
import type { Rule } from '../../config/index.ts';
import { isSuccess, type PageRecord, type Paging } from '../../model/index.ts';
import { compileRoute, type Parts, type Route } from '../../scope/index.ts';

export type FieldValues = Readonly<Record<string, unknown>>;

/** A rule that applies to a page, and the named parts that it found. */
export interface RuleMatch {
  readonly rule: Rule;
  readonly parts: Parts;
}

/** One template gives no more URLs on a page than a page may have links. */
const MAX_COMBINATIONS = 100_000;

/** A crawl's rules. It knows which apply to a URL without looking at the page. */
export class RuleSet {
  private readonly routes: readonly (readonly [Rule, readonly Route[]])[];

  constructor(rules: readonly Rule[]) {
    this.routes = rules.map((rule) => [rule, rule.match.map(compileRoute)]);
  }

  /** Every rule that matches, in order, and the one whose `next` led here. */
  matches(url: string, paging?: Paging): RuleMatch[] {
    return this.routes.flatMap(([rule, routes]) => {
      const own = routes.reduce<Parts | undefined>((found, route) => found ?? route.match(url), undefined);
      const parts = own ?? (paging && rule.match[0] === paging.match ? paging.parts : undefined);
      return parts ? { rule, parts } : [];
    });
  }
}

/** Changes whenever these matches would give a page other fields. */
export const stampOf = (matches: readonly RuleMatch[]): string =>
  hash('sha256', JSON.stringify(matches.map(({ rule, parts }) => [rule.fields, parts]))).slice(0, 8);

/** A value for each of some dotted names. */
export type Combination = ReadonlyMap<string, string | number | boolean>;

/** Each way to give the dotted names one value. Names within one list of items take theirs from the same item. */
export function combinations(values: unknown, names: readonly string[]): Combination[] {
  if (Array.isArray(values)) return values.flatMap((item) => combinations(item, names)).slice(0, MAX_COMBINATIONS);
  if (names.includes('')) {
    const isScalar = typeof values === 'string' || typeof values === 'number' || typeof values === 'boolean';
    return isScalar && values !== '' ? [new Map([['', values]])] : [];
  }
  let found: Combination[] = [new Map()];
  for (const head of new Set(names.map((name) => name.split('.', 1)[0] ?? ''))) {
    const rests = names.filter((name) => `${name}.`.startsWith(`${head}.`)).map((name) => name.slice(head.length + 1));
    const inner = combinations(values instanceof Object ? Reflect.get(values, head) : undefined, rests);
    const named = inner.map((each) =>
      [...each].map(([rest, value]) => [rest ? `${head}.${rest}` : head, value] as const),
    );
    const room = Math.ceil(MAX_COMBINATIONS / Math.max(1, inner.length));
    found = found.slice(0, room).flatMap((earlier) => named.map((each) => new Map([...earlier, ...each])));
  }
  return found;
}

export const edgesOf = (matches: readonly RuleMatch[], values: FieldValues): [from: string, to: string][] =>
  matches
    .flatMap(({ rule }) => rule.edges)
    .flatMap(({ from, to }) =>
      combinations(values, [from, to]).map((each): [string, string] => [String(each.get(from)), String(each.get(to))]),
    );

export const isMarkup = (mediaType: string | null): boolean => /[/+](html|xml)$/.test(mediaType ?? '');

/** Servers label JSON as plain text or a script too. */
const MAY_BE_JSON = /[/+](json|plain|javascript)$/;

const readsJson = ({ fields = {}, next, follow }: Rule): boolean =>
  Object.values(fields).some(({ path, select }) => path && !select) ||
  [...next, ...follow].some(({ path, header }) => path ?? header);

/** The matches whose rules can read this response: HTML and XML, or JSON for a rule with paths, and no error page. */
export function readersOf(
  matches: readonly RuleMatch[],
  response: Pick<PageRecord, 'status' | 'contentType'>,
): readonly RuleMatch[] {
  if (!isSuccess(response)) return [];
  if (isMarkup(response.contentType)) return matches;
  return MAY_BE_JSON.test(response.contentType ?? '') ? matches.filter(({ rule }) => readsJson(rule)) : [];
}
