import type { UnreadValues } from '../../../model/index.ts';

/** A value, or why there is none. */
export type Reading<T = unknown> = { readonly value: T } | { readonly reason: UnreadValues['reason'] };

export const AMBIGUOUS = { reason: 'ambiguous' } as const;
export const UNREADABLE = { reason: 'unreadable' } as const;

let digitValues: ReadonlyMap<string, string> | undefined;

function everyScriptsDigits(): Map<string, string> {
  const pairs = Intl.supportedValuesOf('numberingSystem').flatMap((numberingSystem) => {
    const digits = new Intl.NumberFormat('en', { numberingSystem, useGrouping: false }).format(1234567890);
    return [...digits].map((digit, at): [string, string] => [digit, String((at + 1) % 10)]);
  });
  return new Map(pairs);
}

/** With ASCII digits, plain spaces, and none of the marks that steer right-to-left text. */
export function plainText(text: string): string {
  const plainDigit = (digit: string): string => {
    digitValues ??= everyScriptsDigits();
    return digitValues.get(digit) ?? digit;
  };
  return text
    .replace(/[^\P{Nd}0-9]/gu, plainDigit)
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
