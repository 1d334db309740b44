import { hash } from 'node:crypto';
import { PLACEHOLDER, type Rule } from '../../config/index.ts';
import { hasContentPart } from '../../content/readers/index.ts';
import { isSuccess, type Paging } from '../../model/index.ts';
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

/** Each way to give the dotted names one value. Names within one list of items take theirs from the same item. */
export function combinations(values: unknown, names: readonly string[]): Map<string, string>[] {
  if (Array.isArray(values)) return values.flatMap((item) => combinations(item, names)).slice(0, MAX_COMBINATIONS);
  if (names.includes('')) {
    const isText = (typeof values === 'string' && values !== '') || typeof values === 'number';
    return isText ? [new Map([['', String(values)]])] : [];
  }
  let found = [new Map<string, string>()];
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

/** Leaves `@`, `,` and `:` as sites write them. The pass through a Buffer mends lone surrogates, which would throw. */
const escapeValue = (text: string): string =>
  encodeURIComponent(Buffer.from(text).toString()).replace(/%(40|2C|3A)/g, decodeURIComponent);

const isDotSegment = (value: string): boolean => value === '.' || value === '..';

/** A value that starts the template is a URL. Anywhere else it is text, and cannot add a segment or a parameter. */
export function fillTemplate(template: string, values: FieldValues): string[] {
  const names = [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  const fill = (chosen: ReadonlyMap<string, string>): string =>
    template.replace(PLACEHOLDER, (_, name: string, at: number) => {
      const value = chosen.get(name) ?? '';
      return at === 0 ? value : escapeValue(value);
    });
  return combinations(values, names)
    .filter((chosen) => ![...chosen.values()].some(isDotSegment))
    .map(fill);
}

export const edgesOf = (matches: readonly RuleMatch[], values: FieldValues): [from: string, to: string][] =>
  matches
    .flatMap(({ rule }) => rule.edges)
    .flatMap(({ from, to }) =>
      combinations(values, [from, to]).map((each): [string, string] => [each.get(from) ?? '', each.get(to) ?? '']),
    );

/** Rules read only HTML and XML, and no error page. */
export const holdsMarkup = (status: number | null, mediaType: string | null | undefined): boolean =>
  isSuccess({ status }) && hasContentPart(mediaType ?? null, 'document');
