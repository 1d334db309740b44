// Reads a crawl file's text as YAML, and says on which line each key stands.
import type * as Yaml from 'yaml';
import { isUndecodable, NOT_UTF8 } from '../base/text-file/index.ts';
import type { KeyPath } from './problems.ts';

type YamlLibrary = Omit<typeof Yaml, 'default'>;

export interface SyntaxProblem {
  readonly line: number;
  readonly message: string;
}

export interface ParsedYaml {
  /** Empty if there is a problem. */
  readonly options: Record<string, unknown>;
  readonly problems: readonly SyntaxProblem[];
  /** The line of a key, or of the nearest key above it that the file has. */
  lineOf(path: KeyPath): number;
}

interface Mark {
  readonly offset: number;
  readonly message: string;
}

const CLOSERS: Readonly<Record<string, string>> = { '[': ']', '{': '}' };

function knownCause({ code }: Yaml.YAMLError, line: string): string | undefined {
  if (isUndecodable(line.replace(/\s#.*/, ''))) return NOT_UTF8;
  if (code === 'TAB_AS_INDENT') return 'YAML is indented with spaces, not tabs';
  if (code === 'DUPLICATE_KEY') return 'this key is given twice';
  if (code === 'MULTIPLE_DOCS') return 'a crawl file is one YAML document. Remove the second ---';
  if (code === 'BAD_DQ_ESCAPE') return 'a backslash in double quotes starts an escape. Double it, or use single quotes';
  return /[{[].*[^"']\$\{/.test(line) ? 'inside brackets, a variable needs quotes around it' : undefined;
}

/** The parser's own words can quote the text, which may be a password. */
function notValid({ message }: Yaml.YAMLError): string {
  const cause = message.replace(/(: |(?<=character )).*/s, '').trim();
  return `this is not valid YAML (${cause}). Check the indentation, and put quotes around values with symbols`;
}

/** The parser notices a quote or a bracket that is left open only later, often past the end of the text. */
function leftOpen(yaml: YamlLibrary, document: Yaml.Document, text: string, noticedAt: number): Mark | undefined {
  let quote: Mark | undefined;
  let bracket: Mark | undefined;
  yaml.visit(document, {
    Node(_, node) {
      const [offset = 0, end = 0] = node.range ?? [];
      if (offset > noticedAt) return;
      const source = text.slice(offset, end).trimEnd();
      const isQuoted = yaml.isScalar(node) && node.type?.startsWith('QUOTE');
      // A later quote may seem to close it, and then the error is on that one's line.
      const runsIntoError = source.includes('\n') && !text.slice(end, noticedAt).includes('\n');
      if (isQuoted && (runsIntoError || !/^(["']).*\1$/s.test(source)))
        quote ??= { offset, message: 'this quote is not closed' };
      const closer = yaml.isCollection(node) && node.flow ? CLOSERS[source.charAt(0)] : undefined;
      if (closer && !source.endsWith(closer))
        bracket = { offset, message: `this bracket is not closed with ${closer}` };
    },
  });
  return quote ?? bracket;
}

function offsetOf(yaml: YamlLibrary, root: unknown, path: KeyPath): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = yaml.isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = yaml.isSeq(node) ? node.items[Number(key)] : pair?.value;
    const mark = pair?.key ?? node;
    if (yaml.isNode(mark)) offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

/** YAML would make 007 the number 7. */
function keepNumbersAsTyped(yaml: YamlLibrary, document: Yaml.Document): void {
  yaml.visit(document, {
    Scalar(_, scalar) {
      const { value, source } = scalar;
      if (typeof value === 'number' && source && source !== String(value)) scalar.value = source;
    },
  });
}

/** Valid YAML that does not mean what was meant: a pattern that reads as an alias, or a value in curly quotes. */
function missingQuotes(yaml: YamlLibrary, document: Yaml.Document): Mark[] {
  const found: Mark[] = [];
  yaml.visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      found.push({ offset: alias.range?.[0] ?? 0, message: 'a value that starts with * needs quotes' });
    },
    Scalar(_, { value, type, range }) {
      if (type !== 'PLAIN' || !/^[“”„‘’]/.test(String(value))) return;
      found.push({ offset: range?.[0] ?? 0, message: 'these are curly quotes. Type straight ones' });
    },
  });
  return found;
}

/** Removes Markdown's fences, no-break spaces in the indentation, and comments in JSON. Each line keeps its number. */
function withoutPasteMarks(text: string): string {
  const plain = text
    .replace(/^```\w*[ \t]*$/gm, '')
    .replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w"]+:[ \u00a0]+)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const json = plain.replace(/^[ \t]*\/\/.*$/gm, '');
  return json.trimStart().startsWith('{') ? json : plain;
}

export async function parseYaml(text: string): Promise<ParsedYaml> {
  const yaml = (await import('yaml')).default;
  const lineCounter = new yaml.LineCounter();
  const source = withoutPasteMarks(text);
  const document = yaml.parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const lineOf = (path: KeyPath): number => lineAt(offsetOf(yaml, document.contents, path));
  const failed = (...problems: SyntaxProblem[]): ParsedYaml => ({ options: {}, problems, lineOf });

  // Only the first syntax error is given, since it causes most of those after it.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = lineAt(Math.min(error.pos[0], source.trimEnd().length));
    const written = text.split('\n')[line - 1] ?? '';
    const open = knownCause(error, written) ? undefined : leftOpen(yaml, document, source, error.pos[0]);
    if (open) return failed({ line: lineAt(open.offset), message: open.message });
    return failed({ line, message: knownCause(error, written) ?? notValid(error) });
  }
  const unquoted = missingQuotes(yaml, document);
  if (unquoted.length > 0) return failed(...unquoted.map(({ offset, message }) => ({ line: lineAt(offset), message })));

  keepNumbersAsTyped(yaml, document);
  let written: unknown;
  try {
    written = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    return failed({ line: 1, message: 'its aliases repeat without end' });
  }
  if (!(written instanceof Object) || Array.isArray(written)) {
    return failed({ line: 1, message: 'a crawl file is a list of "option: value" lines' });
  }
  const given = Object.entries(written).filter(([key, value]) => value !== null && key !== '$schema');
  return { options: Object.fromEntries(given), problems: [], lineOf };
}
