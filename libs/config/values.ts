import { parse as parseSelector } from 'css-what';
// The kinds of value that options take. Each reads what a flag or variable gives (text) and what a crawl file gives.
import * as z from 'zod';
import { UsageError } from '../base/index.ts';
import { hostOf } from '../model/index.ts';
import { nearest } from './nearest.ts';

const scalar = z.union([z.string(), z.number()], { error: 'expected a word or number' });

/** A value read by a function that throws a UsageError for a wrong one. */
export const parsedBy = <T>(parse: (text: string) => T): z.ZodType<T, string | number> =>
  scalar.transform((value, context) => {
    try {
      return parse(String(value).trim());
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });

/** Text that must pass a test. */
export const textThat = (passes: (text: string) => unknown, expected: string): z.ZodType<string, string | number> =>
  parsedBy((text) => {
    if (!passes(text)) throw new UsageError(`${JSON.stringify(text)} is not ${expected}`);
    return text;
  });

export const text = textThat(Boolean, 'a value');

function withUnits(units: Readonly<Record<string, number>>, expected: string) {
  return (written: string): number => {
    if (written === '0') return 0;
    const parts = [...written.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/giy)];
    const total = parts.reduce(
      (sum, [, amount, unit = '']) => sum + Number(amount) * Number(units[unit.toLowerCase()]),
      0,
    );
    if (parts.map(([all]) => all).join('') === written && written && total < 1e14) return Math.ceil(total);
    throw new UsageError(`${JSON.stringify(written)} is not ${expected}`);
  };
}

export const parseDuration = withUnits(
  { ms: 1, s: 1e3, sec: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5 },
  'a duration. Give it a unit, as in 250ms, 2s, 10m, 2h or 1d',
);

export const parseSize = withUnits(
  { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
  'a size. Give it a unit, as in 500kB or 10MB',
);

export const inRange =
  (parse: (text: string) => number, least: string, most: string) =>
  (written: string): number => {
    const value = parse(written);
    if (value >= parse(least) && value <= parse(most)) return value;
    throw new UsageError(`${written} is out of range. Give ${least} to ${most}`);
  };

export const wholeNumber = (least: number, most = 1e12): ((text: string) => number) =>
  inRange(
    (written) => {
      if (/^-?\d+(\.0)?$/.test(written)) return Number(written);
      throw new UsageError(`${JSON.stringify(written)} is not a whole number`);
    },
    String(least),
    String(most),
  );

/** `none` lifts a limit that a crawl was stored with. */
export const orNone = <T>(parse: (text: string) => T): z.ZodType<T | null, string | number> =>
  parsedBy((written) => (written === 'none' ? null : parse(written)));

export const choice = <const T extends readonly [string, ...string[]]>(...words: T): z.ZodType<T[number], T[number]> =>
  z.enum(words, { error: ({ input }) => `${JSON.stringify(input)} is not one of ${words.join(', ')}` });

export const yesOrNo = z.union([z.boolean(), z.stringbool()], { error: 'expected true or false' });

/** A single value stands for a list of one. */
export const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));

/** Keys and values. Its message for unknown keys has a line for each. */
export function mapOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const unknown = (key: string): string => {
    const guess = nearest(key, known);
    const hint = guess ? `the nearest is "${guess}"` : `there is ${known.join(', ')}`;
    return `${JSON.stringify(key)} is not a key here; ${hint}`;
  };
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map(unknown).join('\n') : `expected the keys ${known.join(', ')}`,
  });
}

/** A host's name, also when it is given with a port or as a URL. */
export function parseHost(written: string): string {
  const url = URL.parse(written.includes('://') ? written : `http://${written}`);
  if (url?.hostname && !written.includes('*')) return hostOf(url.href);
  throw new UsageError(`${JSON.stringify(written)} is not a host name. Name each host, like site.example`);
}

/** Checks the syntax alone, since it is the browser that knows which pseudo-classes there are. */
export function isSelector(written: string): boolean {
  try {
    return !/^\s*[</]/.test(written) && parseSelector(written).length > 0;
  } catch {
    return false;
  }
}
