import type { z } from 'zod';
import { messageOf } from '../base/index.ts';
import { FILE_OPTIONS } from './crawl.ts';
import { nearest } from './nearest.ts';
import { type OptionTable, variableOf, type Written } from './option.ts';
import { hasVariable } from './variables.ts';

export type KeyPath = readonly (string | number)[];

export interface Flaw {
  /** Such as `['rules', 0, 'fields', 'fans']`. Empty where the text is not YAML. */
  readonly path: KeyPath;
  readonly message: string;
}

const SELECTOR_KEY =
  /^(login\.(form|success)|rules(\.\d+)?\.((next|follow)(\.\d+)?|(fields\.[^.]+\.)*fields\.[^.]+(\.select)?))$/;

export const keyText = (path: KeyPath): string =>
  path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at > 0 ? `.${key}` : key)).join('');

/** The path as the user wrote it, where one value stood for a list of one, and the value there. */
function follow(options: unknown, path: readonly PropertyKey[]): [KeyPath, unknown] {
  const written: (string | number)[] = [];
  let value = options;
  for (const key of path) {
    if (typeof key === 'symbol' || (typeof key === 'number' && !Array.isArray(value))) continue;
    written.push(key);
    value = value instanceof Object ? Reflect.get(value, key) : undefined;
  }
  return [written, value];
}

function flawsOf(options: Written, key: string, issue: z.core.$ZodIssue): Flaw[] {
  const [path, value] = follow(options, [key, ...issue.path]);
  if (issue.code === 'unrecognized_keys') {
    return issue.message.split('\n').map((message, at) => ({ path: [...path, issue.keys[at] ?? ''], message }));
  }
  const name = keyText(path);
  if (value === undefined) return [{ path, message: `${name} is missing` }];
  if (value === null) return [{ path, message: `${name} is empty. If its value starts with #, put it in quotes` }];
  const isMisplaced =
    path.length === 1 && typeof value === 'string' && hasVariable(value) && !/^(basicAuth|header)$/.test(key);
  return [
    {
      path,
      message: `${name}: ${isMisplaced ? `this takes no variable. Set ${variableOf(key)} instead` : issue.message}`,
    },
  ];
}

/** Every key that is unknown, and every value of the wrong kind. */
export function checkOptions(options: Written): Flaw[] {
  const table: OptionTable = FILE_OPTIONS;
  return Object.entries(options).flatMap(([key, value]): Flaw[] => {
    const option = Object.hasOwn(table, key) ? table[key] : undefined;
    if (option)
      return option.type.safeParse(value).error?.issues.flatMap((issue) => flawsOf(options, key, issue)) ?? [];
    const guess = nearest(key, Object.keys(table));
    return [{ path: [key], message: `"${key}" is not a crawl option${guess ? `; the nearest is "${guess}"` : ''}` }];
  });
}

function* textsIn(value: unknown, path: KeyPath): Generator<[KeyPath, string]> {
  if (typeof value === 'string') yield [path, value];
  else if (value instanceof Object) {
    for (const [key, each] of Object.entries(value)) yield* textsIn(each, [...path, Array.isArray(value) ? +key : key]);
  }
}

/** Apart from the rest, since it loads cheerio. */
export async function checkSelectors({ login, rules }: Written): Promise<Flaw[]> {
  const selectors = [...textsIn({ login, rules }, [])].filter(([path]) => SELECTOR_KEY.test(path.join('.')));
  if (selectors.length === 0) return [];
  const page = (await import('cheerio/slim')).load('<p></p>').root();
  return selectors.flatMap(([path, selector]) => {
    try {
      if (/^\s*[</]/.test(selector)) throw new Error('it looks like HTML or XPath');
      page.find(selector);
      return [];
    } catch (error) {
      const cause = messageOf(error).trim();
      return [{ path, message: `${keyText(path)}: ${JSON.stringify(selector)} is not a CSS selector (${cause})` }];
    }
  });
}
