import { GlobIndex } from '../../base/index.ts';
import { pathOf } from '../../model/index.ts';
import type { Robots } from './parse.ts';
import { normaliseEscapes, unescapeQuery } from './spelling.ts';

const indexes = new WeakMap<readonly string[], GlobIndex>();

/** The rule that forbids an href, as in `Disallow: /private/`, or nothing when it may be fetched. */
export function forbiddenBy({ rules }: Pick<Robots, 'rules'>, url: string): string | undefined {
  if (rules.length === 0) return undefined;
  const path = normaliseEscapes(pathOf(url)).replaceAll('*', '%2A').replaceAll('$', '%24');
  if (path === '/robots.txt') return undefined;
  const index = indexOf(rules);
  // A rule such as `/*next=%2F` does not say whether it speaks of a query, so both spellings are tried.
  const unescaped = unescapeQuery(path);
  const rule = rules[Math.min(index.lowestMatch(path), unescaped === path ? Infinity : index.lowestMatch(unescaped))];
  return rule?.startsWith('-') ? `Disallow: ${rule.slice(1)}` : undefined;
}

/** A rule matches the start of a path, unless it ends in `$`. */
const globOf = (rule: string): string => (rule.endsWith('$') ? rule.slice(1, -1) : `${rule.slice(1)}*`);

function indexOf(rules: readonly string[]): GlobIndex {
  const index = indexes.get(rules) ?? new GlobIndex(rules.map((rule, rank) => ({ glob: globOf(rule), rank })));
  indexes.set(rules, index);
  return index;
}
