import { messageOf, UsageError } from '../base/index.ts';
import { pathOf } from '../model/index.ts';
import { hostSpellings, withFoldedHost } from './unicode-host.ts';

/** The named parts of a URL, percent-decoded. */
export type Parts = Readonly<Record<string, string>>;

export interface Route {
  readonly names: readonly string[];
  match(url: string): Parts | undefined;
}

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function sourceOf(pattern: string): string {
  const tokens: string[] = pattern.replace(/(?<=.)\/$/, '').match(/:[A-Za-z_]\w*|\*+|./gsu) ?? [];
  const sources = tokens.map((token, at) => {
    if (token.startsWith('*')) return '.*';
    const isQuery = tokens.lastIndexOf('?', at) !== -1;
    if (/^:./.test(token)) return `(?<${token.slice(1)}>[^${isQuery ? '&' : '/?'}]+)`;
    // People write `/café`; a path travels percent-encoded, in either case, and a host does not.
    const anyCase = (letter: string): string => `[${letter}${letter.toLowerCase()}]`;
    if (/[^!-~]/.test(token)) return `(?:${token}|${encodeURIComponent(token).replace(/[A-F]/g, anyCase)})`;
    return token.replace(/[\\^$.+?()[\]{}|]/, '\\$&');
  });
  return `^${sources.join('')}${pattern.includes('?') ? '(?:&.*)?' : '/?'}$`;
}

/**
 * A rule's `match`: a path in which `:name` stands for one segment and `*` for anything. It takes in the query if it
 * holds `?`, and the origin if it holds `://`. `re:` marks a regular expression, whose named groups are the parts.
 */
export function compileRoute(pattern: string): Route {
  const isExpression = pattern.startsWith('re:');
  if (!isExpression && !/^[/*]|:\/\//.test(pattern)) {
    throw new UsageError(`"${pattern}" can match nothing, as paths start with a slash. Try "/${pattern}"`);
  }
  let expression: RegExp;
  try {
    expression = new RegExp(isExpression ? pattern.slice(3) : sourceOf(withFoldedHost(pattern)));
  } catch (error) {
    throw new UsageError(`"${pattern}" is not a pattern (${messageOf(error).replace(/^.*: /, '')})`);
  }
  const hasOrigin = pattern.includes('://');
  const hasQuery = isExpression || pattern.includes('?');
  const search = (target: string): RegExpExecArray | null =>
    expression.exec(hasQuery ? target : (target.split('?', 1)[0] ?? ''));
  return {
    names: Object.keys(new RegExp(`${expression.source}|`).exec('')?.groups ?? {}),
    match(url) {
      const found = hasOrigin ? hostSpellings(url).map(search).find(Boolean) : search(pathOf(url));
      const parts = Object.entries(found?.groups ?? {}).filter(([, value]) => value !== undefined);
      return found ? Object.fromEntries(parts.map(([name, value]) => [name, percentDecoded(value)])) : undefined;
    },
  };
}
