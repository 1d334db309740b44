// Asterisks are emphasis only beside the right characters, and else show as text.

export type Style = 'strong' | 'emphasis' | 'deleted' | 'link';

/** A piece of a paragraph. An `atom` is finished Markdown, which starts and ends with punctuation. */
export type Token =
  | { readonly kind: 'text' | 'atom' | 'break'; readonly value: string }
  | { readonly kind: 'open' | 'close'; readonly value: string; readonly style: Style };

/** Parsers disagree on whether a `symbol`, such as € or an emoji, is punctuation. */
type Neighbour = 'space' | 'punctuation' | 'word' | 'symbol';

const isAsterisks = (token: Token | undefined): boolean =>
  token !== undefined && 'style' in token && (token.style === 'strong' || token.style === 'emphasis');

/** The nearest character on one side of a run of asterisks. */
function neighbourOf(tokens: readonly Token[], from: number, step: 1 | -1): Neighbour {
  let at = from + step;
  while (isAsterisks(tokens[at])) at += step;
  const char = tokens[at]?.value.at(step === 1 ? 0 : -1) ?? ' ';
  if (/\s/.test(char)) return 'space';
  if (/[!-/:-@[-`{-~\p{P}]/u.test(char)) return 'punctuation';
  return /[\p{L}\p{N}\p{M}]/u.test(char) ? 'word' : 'symbol';
}

/** A `clear` delimiter can only open, or only close. An `ambiguous` one works unless other asterisks surround it. */
function fitOf(tokens: readonly Token[], at: number, inward: 1 | -1): 'clear' | 'ambiguous' | 'unfit' {
  const inside = neighbourOf(tokens, at, inward);
  const outside = neighbourOf(tokens, at, inward === 1 ? -1 : 1);
  if (outside === 'space' || (outside === 'punctuation' && inside === 'word')) return 'clear';
  return outside === 'punctuation' || inside === 'word' ? 'ambiguous' : 'unfit';
}

/** The places of each pair of asterisks, in the order in which they open. */
function pairsOf(tokens: readonly Token[]): { start: number; end: number }[] {
  const pairs: { start: number; end: number }[] = [];
  const unclosed: number[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!isAsterisks(token)) continue;
    if (token.kind === 'open') unclosed.push(at);
    else pairs.push({ start: unclosed.pop() ?? at, end: at });
  }
  return pairs.sort((a, b) => a.start - b.start);
}

/** Leaves out the bold and italics that a parser would misread. Their words stay. */
export function withoutUnfitEmphasis(tokens: readonly Token[]): readonly Token[] {
  const unfit = new Set<number>();
  let outer = { end: -1, isClear: true };
  for (const { start, end } of pairsOf(tokens)) {
    const fits = [fitOf(tokens, start, 1), fitOf(tokens, end, -1)];
    const isClear = fits.every((fit) => fit === 'clear');
    const isNested = start < outer.end;
    let before = start - 1;
    while (before > outer.end && isAsterisks(tokens[before])) before--;
    const touchesLast = !isNested && outer.end >= 0 && before === outer.end;
    if (fits.includes('unfit') || touchesLast || (isNested && !(isClear && outer.isClear))) {
      unfit.add(start).add(end);
    } else if (!isNested) {
      outer = { end, isClear };
    }
  }
  return unfit.size === 0 ? tokens : tokens.filter((_, at) => !unfit.has(at));
}
