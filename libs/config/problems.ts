import type { z } from 'zod';
import { messageOf } from '../base/index.ts';
import { isUndecodable, NOT_UTF8 } from '../base/text-file/index.ts';
import { FILE_OPTIONS } from './crawl.ts';
import { isPathShorthand, wholePath } from './fields.ts';
import { nearest } from './nearest.ts';
import { type OptionTable, variableOf, type Written } from './option.ts';
import { hasVariable } from './variables.ts';

export type KeyPath = readonly (string | number)[];

export interface OptionProblem {
  /** Such as `['rules', 0, 'fields', 'fans']`. Empty where the text is not YAML. */
  readonly path: KeyPath;
  readonly message: string;
  /** Set where the trouble is the key itself, and not its value. */
  readonly code?: 'missing-key' | 'unknown-key';
}

const SELECTOR_KEY =
  /^(login\.(form|success|steps\.\d+\.(press|wait))|rules(\.\d+)?\.((next|follow)(\.\d+)?(\.select)?|(fields\.[^.]+\.)*fields\.[^.]+(\.select)?))$/;

const PATH_KEY = /^rules(\.\d+)?\.((next|follow)(\.\d+)?|(fields\.[^.]+\.)*fields\.[^.]+)\.path$/;

/** Such as `rules[0].fields.fans`. */
export function keyText(path: KeyPath): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`));
  return steps.join('').replace(/^\./, '');
}

/** The path as the user wrote it, where one value stood for a list of one or text for a map, and the value there. */
function writtenPathOf(options: unknown, path: readonly PropertyKey[]): [KeyPath, unknown] {
  const written: (string | number)[] = [];
  let value = options;
  for (const key of path) {
    if (typeof key === 'symbol' || (typeof key === 'number' && !Array.isArray(value))) continue;
    if (typeof value === 'string') break;
    written.push(key);
    value = value instanceof Object ? Reflect.get(value, key) : undefined;
  }
  return [written, value];
}

function problemsOf(options: Written, key: string, issue: z.core.$ZodIssue): OptionProblem[] {
  const [path, value] = writtenPathOf(options, [key, ...issue.path]);
  if (issue.code === 'unrecognized_keys') {
    const messages = issue.message.split('\n');
    return messages.map((message, at) => ({ path: [...path, issue.keys[at] ?? ''], message, code: 'unknown-key' }));
  }
  const name = keyText(path);
  if (value === undefined) return [{ path, message: `${name} is missing`, code: 'missing-key' }];
  if (value === null) return [{ path, message: `${name} is empty. If its value starts with #, put it in quotes` }];
  const takesVariable = path.length > 1 || key === 'basicAuth' || key === 'header';
  if (!takesVariable && typeof value === 'string' && hasVariable(value)) {
    return [{ path, message: `${name}: this takes no variable. Set ${variableOf(key)} instead` }];
  }
  return [{ path, message: `${name}: ${issue.message}` }];
}

function unknownOption(key: string): OptionProblem {
  const guess = nearest(key, Object.keys(FILE_OPTIONS));
  const hint = guess ? `; the nearest is "${guess}"` : '';
  return { path: [key], message: `"${key}" is not a crawl option${hint}`, code: 'unknown-key' };
}

/** Every key that is unknown, and every value of the wrong kind. */
export function checkOptions(options: Written): OptionProblem[] {
  const table: OptionTable = FILE_OPTIONS;
  return Object.entries(options).flatMap(([key, value]) => {
    const option = Object.hasOwn(table, key) ? table[key] : undefined;
    if (!option) return [unknownOption(key)];
    const issues = option.type.safeParse(value).error?.issues ?? [];
    return issues.flatMap((issue) => problemsOf(options, key, issue));
  });
}

/** Each value that is no list or map, with its path. */
function* leavesOf(value: unknown, path: KeyPath): Generator<[KeyPath, unknown]> {
  if (!(value instanceof Object)) {
    yield [path, value];
    return;
  }
  for (const [key, child] of Object.entries(value)) {
    yield* leavesOf(child, [...path, Array.isArray(value) ? Number(key) : key]);
  }
}

/** Every key and value that has bytes which were not UTF-8. */
export const checkEncoding = (options: Written): OptionProblem[] =>
  [...leavesOf(options, [])]
    .filter(([path, value]) => isUndecodable(keyText(path)) || isUndecodable(String(value)))
    .map(([path]) => ({ path, message: NOT_UTF8 }));

type TextLeaf = [KeyPath, string];

async function checkJsonPaths(paths: readonly TextLeaf[]): Promise<OptionProblem[]> {
  if (paths.length === 0) return [];
  const { compile } = await import('json-p3');
  return paths.flatMap(([path, written]) => {
    try {
      compile(wholePath(written.trim()));
      return [];
    } catch (error) {
      return [
        { path, message: `${keyText(path)}: ${JSON.stringify(written)} is not a JSON path (${messageOf(error)})` },
      ];
    }
  });
}

async function checkCssSelectors(selectors: readonly TextLeaf[]): Promise<OptionProblem[]> {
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

/** CSS selectors and JSON paths. Apart from the rest, since it loads their parsers. */
export async function checkFileSelectors({ login, rules }: Written): Promise<OptionProblem[]> {
  const leaves = [...leavesOf({ login, rules }, [])];
  const texts = leaves.filter((leaf): leaf is TextLeaf => typeof leaf[1] === 'string');
  const isPath = ([path, written]: TextLeaf): boolean =>
    PATH_KEY.test(path.join('.')) ||
    (path[0] === 'rules' && SELECTOR_KEY.test(path.join('.')) && isPathShorthand(written));
  const selectors = texts.filter((leaf) => SELECTOR_KEY.test(leaf[0].join('.')) && !isPath(leaf));
  // In a step's `fill`, the keys are the selectors.
  const boxes = leaves.flatMap(([path]): TextLeaf[] =>
    path[0] === 'login' && path[3] === 'fill' && path.length === 5 ? [[path, String(path[4])]] : [],
  );
  return [...(await checkCssSelectors([...selectors, ...boxes])), ...(await checkJsonPaths(texts.filter(isPath)))];
}
