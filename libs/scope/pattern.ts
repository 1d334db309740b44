import { messageOf, UsageError } from '../base/index.ts';
import { pathOf } from '../model/index.ts';

/** Whether `text` is these parts in order with anything between them. It never backtracks, whatever the URL. */
function matchesParts(text: string, parts: readonly string[]): boolean {
  const [first = '', last = ''] = [parts[0], parts.at(-1)];
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of parts.slice(1, -1)) {
    const at = text.indexOf(part, from);
    if (at === -1) return false;
    from = at + part.length;
  }
  return text.length - last.length >= from && text.endsWith(last);
}

/** People write `/café/*` and `/my docs/*`; URLs travel percent-encoded. */
function readable(text: string): string {
  try {
    return text.includes('%') ? decodeURI(text) : text;
  } catch {
    return text;
  }
}

/**
 * A glob over path and query, or over the whole URL if it holds `://`; `re:` marks a regular expression, which may
 * match anywhere. In a glob `*` stands for any run of characters, slashes too, and all else for itself.
 */
export function compilePattern(pattern: string): (url: string) => boolean {
  const partOf = pattern.includes('://') ? (url: string): string => url : pathOf;
  const either = (matches: (text: string) => boolean) => (url: string) => {
    const text = partOf(url);
    return matches(text) || (text.includes('%') && matches(readable(text)));
  };
  if (pattern.startsWith('re:')) {
    try {
      const expression = new RegExp(pattern.slice(3));
      return either((text) => expression.test(text));
    } catch (error) {
      throw new UsageError(`"${pattern}" is not a regular expression (${messageOf(error)})`);
    }
  }
  if (!/^[/*]|:\/\//.test(pattern)) {
    throw new UsageError(`"${pattern}" can match nothing, as paths start with a slash. Try "*${pattern}*"`);
  }
  const parts = pattern.split(/\*+/);
  return either((text) => matchesParts(text, parts));
}
