import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type * as Yaml from 'yaml';
import { codeOf, messageOf, UsageError } from '../base/index.ts';
import { decodeSaved } from '../base/saved-text/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { type CrawlOptions, withPathsFrom } from './crawl.ts';
import { checkOptions, checkSelectors, type Flaw, type KeyPath, keyText } from './mistakes.ts';
import { maskSecrets } from './secrets.ts';
import { fillVariables, type Variables } from './variables.ts';

type YamlLibrary = Omit<typeof Yaml, 'default'>;

const STORED = 'crawl.yaml';
const MAX_REPORTED = 5;

/** The options that only the starting command uses. They are not stored, so their variables are filled in at once. */
const OF_ONE_RUN = ['seeds', 'seedsFile', 'seedsColumn', 'name'];

export interface Mistake extends Flaw {
  readonly line: number;
}

export interface CheckedFile {
  /** As written. They are fit to use only if there is no mistake. */
  readonly options: CrawlOptions;
  /** In the order of their lines. No message repeats a secret. */
  readonly mistakes: readonly Mistake[];
}

/** The parser's own words can quote the text, which may be a password. */
function syntaxMessage({ code, message }: Yaml.YAMLError, line: string): string {
  if (code === 'TAB_AS_INDENT') return 'YAML is indented with spaces, not tabs';
  if (code === 'DUPLICATE_KEY') return 'this key is given twice';
  if (code === 'MULTIPLE_DOCS') return 'a crawl file is one YAML document. Remove the second ---';
  if (code === 'BAD_DQ_ESCAPE') return 'a backslash in double quotes starts an escape. Double it, or use single quotes';
  if (/[{[].*[^"']\$\{/.test(line)) return 'inside brackets, a variable needs quotes around it';
  const cause = message.replace(/(: |(?<=character )).*/s, '').trim();
  return `this is not valid YAML (${cause}). Check the indentation, and put quotes around values with symbols`;
}

function offsetOf(yaml: YamlLibrary, root: unknown, path: KeyPath): number {
  let [node, offset] = [root, 0];
  for (const key of path) {
    const pair = yaml.isMap(node) ? node.items.find((each) => String(each.key) === String(key)) : undefined;
    node = yaml.isSeq(node) ? node.items[Number(key)] : pair?.value;
    const mark = pair?.key ?? node;
    if (yaml.isNode(mark)) offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

/** Takes values as they were typed, where YAML would make 007 the number 7, and finds what only looks like quotes or an alias. */
function reviewValues(yaml: YamlLibrary, document: Yaml.Document): [offset: number, message: string][] {
  const found: [number, string][] = [];
  yaml.visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) found.push([alias.range?.[0] ?? 0, 'a value that starts with * needs quotes']);
    },
    Scalar(_, scalar) {
      const { value, source, type, range } = scalar;
      if (typeof value === 'number' && source && source !== String(value)) scalar.value = source;
      if (type === 'PLAIN' && /^[“”„‘’]/.test(String(value))) {
        found.push([range?.[0] ?? 0, 'these are curly quotes. Type straight ones']);
      }
    },
  });
  return found;
}

function fillForRun(options: Record<string, unknown>, variables: Variables): Flaw[] {
  return OF_ONE_RUN.filter((key) => key in options).flatMap((key) => {
    const filled = (value: unknown): unknown =>
      typeof value === 'string' ? fillVariables(value, variables, key) : value;
    const value = options[key];
    try {
      options[key] = Array.isArray(value) ? value.map(filled) : filled(value);
      return [];
    } catch (error) {
      delete options[key];
      return [{ path: [key], message: messageOf(error).replace(/\.$/, '') }];
    }
  });
}

/** Undoes what pasting adds, and editors' comments in JSON. Each line keeps its number. */
function unpasted(text: string): string {
  const plain = text
    .replace(/^```\w*[ \t]*$/gm, '')
    .replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w"]+:[ \u00a0]+)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const json = plain.replace(/^[ \t]*\/\/.*$/gm, '');
  return json.trimStart().startsWith('{') ? json : plain;
}

async function parse(text: string, check: (options: Record<string, unknown>) => Promise<Flaw[]>): Promise<CheckedFile> {
  const yaml = (await import('yaml')).default;
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(unpasted(text), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const broken = (offset: number, message: string): Mistake => ({ path: [], line: lineAt(offset), message });
  // What follows a syntax error is mostly its echo.
  const [error] = [...document.errors, ...document.warnings];
  const syntax = error
    ? [broken(error.pos[0], syntaxMessage(error, text.split('\n')[lineAt(error.pos[0]) - 1] ?? ''))]
    : reviewValues(yaml, document).map((each) => broken(...each));
  if (syntax.length > 0) return { options: {}, mistakes: syntax };
  let written: unknown;
  try {
    written = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    return { options: {}, mistakes: [broken(0, 'its aliases repeat without end')] };
  }
  if (!(written instanceof Object) || Array.isArray(written)) {
    return { options: {}, mistakes: [broken(0, 'a crawl file is a list of "option: value" lines')] };
  }
  const options = Object.fromEntries(
    Object.entries(written).filter(([key, value]) => value !== null && key !== '$schema'),
  );
  const mistakes = (await check(options)).map((flaw) => ({
    ...flaw,
    line: lineAt(offsetOf(yaml, document.contents, flaw.path)),
  }));
  return { options, mistakes: mistakes.sort((a, b) => a.line - b.line) };
}

/** Reads a crawl file's text, YAML or JSON, and finds every mistake in it. It reads no file and fetches nothing. */
export const checkCrawlFile = (text: string, variables: Variables = {}): Promise<CheckedFile> =>
  parse(text, async (options) => [
    ...fillForRun(options, variables),
    ...checkOptions(options),
    ...(await checkSelectors(options)),
  ]);

function accepted({ options, mistakes }: CheckedFile, file: string): CrawlOptions {
  if (mistakes.length === 0) return options;
  // A key that is misspelt is also missing, and the slip is the better clue.
  const isEcho = ({ path, message }: Mistake): boolean =>
    message.endsWith(' is missing') &&
    mistakes.some(
      (other) =>
        other.message.endsWith(`"${path.at(-1)}"`) && keyText(other.path.slice(0, -1)) === keyText(path.slice(0, -1)),
    );
  const lines = mistakes.filter((each) => !isEcho(each)).map(({ line, message }) => `ine ${line}: ${message}.`);
  const more = lines.length > MAX_REPORTED ? ` And ${lines.length - MAX_REPORTED} more.` : '';
  throw new UsageError(`${file}, l${lines.slice(0, MAX_REPORTED).join(' L')}${more}`);
}

/** Paths in a crawl file are relative to it. */
export async function readCrawlFile(path: string, variables: Variables): Promise<CrawlOptions> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read the crawl file ${path} (${codeOf(error) ?? messageOf(error)}). Check --config.`);
  });
  const options = accepted(await checkCrawlFile(decodeSaved(bytes), variables), path);
  return withPathsFrom(resolve(dirname(path)), options);
}

export async function storedOptions(folder: CrawlFolder): Promise<CrawlOptions | undefined> {
  const text = await folder.text(STORED);
  if (text === undefined) return undefined;
  return accepted(await parse(text, async (options) => checkOptions(options)), folder.pathOf(STORED));
}

export async function storeOptions(folder: CrawlFolder, options: CrawlOptions): Promise<void> {
  const { stringify } = (await import('yaml')).default;
  const text = stringify(maskSecrets(options));
  await folder.put(STORED, `# The options that this crawl runs under. Its seeds are in seeds/.\n${text}`);
}
