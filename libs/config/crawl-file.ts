import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf, UsageError } from '../base/index.ts';
import { decodeTextFile, isUndecodable } from '../base/text-file/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import type { CrawlOptions } from './crawl.ts';
import { nearest } from './nearest.ts';
import { withPathsFrom } from './paths.ts';
import { checkEncoding, checkFileSelectors, checkOptions, keyText, type OptionProblem } from './problems.ts';
import { maskSecrets } from './secrets.ts';
import { fillVariables, type Variables } from './variables.ts';
import { type ParsedYaml, parseYaml } from './yaml.ts';

const STORED = 'crawl.yaml';
const MAX_REPORTED = 5;

/** The options that only the starting command uses. They are not stored, so their variables are filled in at once. */
const UNSTORED_OPTIONS = ['seeds', 'seedsFile', 'seedsColumn', 'name'];

export interface CrawlFileProblem extends OptionProblem {
  readonly line: number;
}

export interface CheckedFile extends Pick<ParsedYaml, 'lineOf'> {
  /** As written. They are fit to use only if there is no problem. */
  readonly options: CrawlOptions;
  /** In the order of their lines. No message repeats a secret. */
  readonly problems: readonly CrawlFileProblem[];
}

type Check = (options: Record<string, unknown>) => Promise<OptionProblem[]>;

/** Changes `options`. One whose variable is not set is taken out, so that it is reported only once. */
function fillUnstoredOptions(options: Record<string, unknown>, variables: Variables): OptionProblem[] {
  const problems: OptionProblem[] = [];
  for (const key of UNSTORED_OPTIONS) {
    if (!(key in options)) continue;
    const fill = (item: unknown): unknown => (typeof item === 'string' ? fillVariables(item, variables, key) : item);
    const value = options[key];
    try {
      options[key] = Array.isArray(value) ? value.map(fill) : fill(value);
    } catch (error) {
      delete options[key];
      problems.push({ path: [key], message: messageOf(error).replace(/\.$/, '') });
    }
  }
  return problems;
}

async function checkAll(options: Record<string, unknown>, variables: Variables): Promise<OptionProblem[]> {
  const unsetVariables = fillUnstoredOptions(options, variables);
  return [...unsetVariables, ...checkOptions(options), ...(await checkFileSelectors(options))];
}

async function parseAndCheck(text: string, check: Check): Promise<CheckedFile> {
  const { options, problems, lineOf } = await parseYaml(text);
  if (problems.length > 0) return { options, lineOf, problems: problems.map((problem) => ({ ...problem, path: [] })) };
  const found = await check(options);
  const located = found.map((problem) => ({ ...problem, line: lineOf(problem.path) }));
  return { options, lineOf, problems: located.sort((a, b) => a.line - b.line) };
}

/** Reads a crawl file's text, YAML or JSON, and finds every problem in it. It reads no file and fetches nothing. */
export const checkCrawlFile = (text: string, variables: Variables = {}): Promise<CheckedFile> =>
  parseAndCheck(text, (options) => checkAll(options, variables));

function isMisspeltAs(missing: OptionProblem, unknown: OptionProblem): boolean {
  if (missing.code !== 'missing-key' || unknown.code !== 'unknown-key') return false;
  const areSiblings = keyText(missing.path.slice(0, -1)) === keyText(unknown.path.slice(0, -1));
  return areSiblings && nearest(String(unknown.path.at(-1)), [String(missing.path.at(-1))]) !== undefined;
}

function optionsOrThrow({ options, problems }: CheckedFile, file: string): CrawlOptions {
  // A key that is misspelt is also missing, and the misspelling is the better clue.
  const [first, ...others] = problems.filter((problem) => !problems.some((other) => isMisspeltAs(problem, other)));
  if (!first) return options;
  const shown = others.slice(0, MAX_REPORTED - 1);
  const sentences = [
    `${file}, line ${first.line}: ${first.message}.`,
    ...shown.map(({ line, message }) => `Line ${line}: ${message}.`),
  ];
  if (others.length > shown.length) sentences.push(`And ${others.length - shown.length} more.`);
  throw new UsageError(sentences.join(' '));
}

/** Paths in a crawl file are relative to it. */
export async function readCrawlFile(path: string, variables: Variables): Promise<CrawlOptions> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read the crawl file ${path} (${codeOf(error) ?? messageOf(error)}). Check --config.`);
  });
  const text = decodeTextFile(bytes, path);
  const checked = await parseAndCheck(text, async (options) => {
    const undecodable = isUndecodable(text) ? checkEncoding(options) : [];
    return undecodable.length > 0 ? undecodable : checkAll(options, variables);
  });
  return withPathsFrom(resolve(dirname(path)), optionsOrThrow(checked, path));
}

export async function storedOptions(folder: CrawlFolder): Promise<CrawlOptions | undefined> {
  const text = await folder.text(STORED);
  if (text === undefined) return undefined;
  const checked = await parseAndCheck(text, async (options) => checkOptions(options));
  return optionsOrThrow(checked, folder.pathOf(STORED));
}

export async function storeOptions(folder: CrawlFolder, options: CrawlOptions): Promise<void> {
  const { stringify } = (await import('yaml')).default;
  const text = stringify(maskSecrets(options));
  await folder.put(STORED, `# The options that this crawl runs under. Its seeds are in seeds/.\n${text}`);
}
