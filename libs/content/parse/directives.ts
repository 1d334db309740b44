// What a page asks for in words, by header or by meta element.
import { resolveLink } from '../../model/index.ts';

/** Where a `Refresh` header leads. Undefined when it only reloads the page, or browsers would ignore it. */
export function refreshTarget(value: string, base: string): string | undefined {
  const href = refreshHref(value);
  return href === undefined ? undefined : resolveLink(href, base);
}

export function refreshHref(value: string): string | undefined {
  const delay = /^\s*[\d.]+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?/i.exec(value);
  if (!delay) return undefined;
  const rest = value.slice(delay[0].length);
  const quote = /^["']/.exec(rest)?.[0];
  return (quote ? rest.slice(1).split(quote, 1)[0] : rest) || undefined;
}

export interface RobotsDirectives {
  readonly nofollow: boolean;
  readonly noindex: boolean;
}

/** Directives of the form `name: value`. Any other word before a colon names a crawler. */
const TAKES_VALUE = /^(?:max-[a-z-]+|unavailable[_-]after)$/;

/** Reads `X-Robots-Tag` values. A `bot:` prefix holds until the next one or the end of its value. */
export function robotsDirectiveWords(values: readonly string[], agents: readonly string[]): Set<string> {
  const words = new Set<string>();
  for (const value of values) {
    let applies = true;
    for (const part of value.toLowerCase().split(',')) {
      const [prefix = '', name] = /^\s*([a-z*][\w.*-]*)\s*:/.exec(part) ?? [];
      if (name && !TAKES_VALUE.test(name)) applies = name === '*' || name === 'robots' || agents.includes(name);
      if (!applies) continue;
      const rules = name && !TAKES_VALUE.test(name) ? part.slice(prefix.length) : part;
      // `max-image-preview: none` is not the directive `none`.
      for (const word of rules.replace(/:\s*[^\s;]*/g, '').split(/[\s;]+/)) words.add(word);
    }
  }
  return words;
}

export function robotsDirectives(values: readonly string[], agents: readonly string[]): RobotsDirectives {
  const words = robotsDirectiveWords(values, agents);
  return { nofollow: words.has('nofollow') || words.has('none'), noindex: words.has('noindex') || words.has('none') };
}
