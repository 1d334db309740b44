const BROWSER_PRODUCTS = new Set(
  `mozilla applewebkit khtml gecko presto trident version mobile chrome chromium headlesschrome crios safari firefox
   fxios msie edg edga edge edgios opera opr samsungbrowser vivaldi yabrowser`.split(/\s+/),
);

/**
 * The lower-case names by which robots.txt may address a User-Agent, the most specific first.
 * A string that names only a browser gives `weft`, so that a site can always address this crawler.
 */
export function agentTokens(userAgent: string): readonly string[] {
  const words = userAgent
    .toLowerCase()
    .split(/(?<=[\s;,(])/)
    .filter((word) => !/:\/\/|@|^\+|^www\./.test(word))
    .join('');
  const compatible = /\bcompatible[;,]\s*([a-z][\w-]*)/.exec(words)?.[1];
  const products = words
    .replace(/\([^()]*\)/g, ' ')
    .split(/[\s;,]+/)
    .filter((word, index) => index === 0 || word.includes('/'));
  const bots = words.split(/[\s;,()/]+/).filter((word) => /^weft$|.(bot|crawler|spider)$/.test(word));
  const tokens = [compatible ?? '', ...products, ...bots]
    .map(productToken)
    .filter((token) => token && !BROWSER_PRODUCTS.has(token));
  return tokens.length > 0 ? [...new Set(tokens)] : ['weft'];
}

/** The name at the start of a product, such as `mybot` of `MyBot/1.0`. Digits count, as real names have them. */
export const productToken = (product: string): string => /^[\w-]*/.exec(product)?.[0].toLowerCase() ?? '';
