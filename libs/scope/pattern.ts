// A pattern is a glob over path and query, or over the whole URL if it holds `://`; `re:` marks a regular expression,
// which may match anywhere. In a glob `*` stands for any run of characters, slashes too, and all else for itself.
import { GlobIndex, messageOf, type RankedGlob, UsageError } from '../base/index.ts';
import { pathOf } from '../model/index.ts';
import { outlineOf } from './outline.ts';
import { hostSpellings, withFoldedHost } from './unicode-host.ts';

/** Up to so many expressions are simply all tried. */
const FEW_EXPRESSIONS = 8;

/** People write `/café/*` and `/my docs/*`; URLs travel percent-encoded. */
function escapeSpellings(text: string): string[] {
  try {
    return text.includes('%') ? [text, decodeURI(text)] : [text];
  } catch {
    return [text];
  }
}

function expressionOf(pattern: string): RegExp | undefined {
  if (!pattern.startsWith('re:')) return undefined;
  try {
    return new RegExp(pattern.slice(3));
  } catch (error) {
    throw new UsageError(`"${pattern}" is not a regular expression (${messageOf(error)})`);
  }
}

function globOf(pattern: string): string {
  if (/^[/*]|:\/\//.test(pattern)) return withFoldedHost(pattern);
  throw new UsageError(`"${pattern}" can match nothing, as paths start with a slash. Try "*${pattern}*"`);
}

/** Gives the first of the patterns that a URL matches, without trying each. */
export function compilePatterns(patterns: readonly string[]): (url: string) => string | undefined {
  if (patterns.length === 0) return () => undefined;
  const expressions = patterns.map(expressionOf);
  const outline = expressions.filter(Boolean).length > FEW_EXPRESSIONS ? outlineOf : (): string[] => ['*'];
  const ofUrls: RankedGlob[] = [];
  const ofPaths: RankedGlob[] = [];
  for (const [rank, pattern] of patterns.entries()) {
    const expression = expressions[rank];
    const list = pattern.includes('://') ? ofUrls : ofPaths;
    for (const glob of expression ? outline(expression) : [globOf(pattern)]) list.push({ glob, rank });
  }
  const byUrl = new GlobIndex(ofUrls);
  const byPath = new GlobIndex(ofPaths);

  function lowestIn(index: GlobIndex, texts: readonly string[]): number {
    const ranks = texts.map((text) => index.lowestMatch(text, (rank) => expressions[rank]?.test(text) ?? true));
    return Math.min(...ranks);
  }

  return (url) => {
    const urls = ofUrls.length > 0 ? hostSpellings(url).flatMap(escapeSpellings) : [];
    const paths = ofPaths.length > 0 ? escapeSpellings(pathOf(url)) : [];
    return patterns[Math.min(lowestIn(byUrl, urls), lowestIn(byPath, paths))];
  };
}

/** Whether a URL matches one pattern. */
export function compilePattern(pattern: string): (url: string) => boolean {
  const firstMatch = compilePatterns([pattern]);
  return (url) => firstMatch(url) !== undefined;
}
