import { pathOf } from '../../model/index.ts';
import type { Robots } from './parse.ts';
import { normaliseEscapes, unescapeQuery } from './spelling.ts';

interface Pattern {
  readonly rule: string;
  readonly prefix: string;
  /** The literal text after each `*`. */
  readonly pieces: readonly string[];
  readonly anchored: boolean;
}

const compiled = new WeakMap<readonly string[], readonly Pattern[]>();

/** The rule that forbids an href, as in `Disallow: /private/`, or nothing when it may be fetched. */
export function forbiddenBy({ rules }: Pick<Robots, 'rules'>, url: string): string | undefined {
  if (rules.length === 0) return undefined;
  const path = normaliseEscapes(pathOf(url)).replaceAll('*', '%2A').replaceAll('$', '%24');
  if (path === '/robots.txt') return undefined;
  // A rule such as `/*next=%2F` does not say whether it speaks of a query, so both spellings are tried.
  const unescaped = unescapeQuery(path);
  const rule = patternsOf(rules).find(
    (one) => matches(one, path) || (unescaped !== path && matches(one, unescaped)),
  )?.rule;
  return rule?.startsWith('-') ? `Disallow: ${rule.slice(1)}` : undefined;
}

function patternsOf(rules: readonly string[]): readonly Pattern[] {
  let patterns = compiled.get(rules);
  if (!patterns) {
    patterns = rules.map((rule) => {
      const anchored = rule.endsWith('$');
      const [prefix = '', ...pieces] = rule.slice(1, anchored ? -1 : undefined).split(/\*+/);
      return { rule, prefix, pieces, anchored };
    });
    compiled.set(rules, patterns);
  }
  return patterns;
}

/** Takes each piece at its first place, which is never worse than a later one: so there is no backtracking. */
function matches({ prefix, pieces, anchored }: Pattern, path: string): boolean {
  if (!path.startsWith(prefix)) return false;
  let at = prefix.length;
  for (const piece of pieces) {
    const found = path.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  const last = pieces.at(-1);
  return !anchored || (last === undefined ? at === path.length : path.endsWith(last));
}
