import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf, UsageError } from '../errors/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { decodeSaved } from '../saved-text/index.ts';
import { type CrawlOptions, crawlOptions } from './crawl.ts';
import { nearest } from './nearest.ts';
import type { OptionTable } from './option.ts';

const STORED = 'crawl.yaml';

/** Reads and checks a crawl file's text. A mistake is named with its line. */
async function parseCrawlFile(text: string, file: string): Promise<CrawlOptions> {
  const { isMap, isNode, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const mistake = (offset: number, message: string): UsageError =>
    new UsageError(`${file}, line ${lineCounter.linePos(offset).line}: ${message}.`);
  const [error] = document.errors;
  if (error) throw mistake(error.pos[0], error.message);
  if (document.contents === null) return {};
  if (!isMap(document.contents)) throw mistake(0, 'a crawl file is a list of "option: value" lines');
  const { config, ...table }: OptionTable = crawlOptions;
  const options: Record<string, unknown> = {};
  for (const pair of document.contents.items) {
    const [key, offset] = [String(pair.key), pair.key?.range[0] ?? 0];
    const option = Object.hasOwn(table, key) ? table[key] : undefined;
    if (!option) {
      const guess = nearest(key, Object.keys(table));
      throw mistake(offset, `"${key}" is not a crawl option${guess ? `; the nearest is "${guess}"` : ''}`);
    }
    const value: unknown = isNode(pair.value) ? pair.value.toJS(document) : null;
    if (value === null) continue;
    const [issue] = option.type.safeParse(value).error?.issues ?? [];
    if (issue) throw mistake(offset, `${key}: ${issue.message}`);
    options[key] = value;
  }
  return options;
}

/** Paths in a crawl file are relative to it. */
export async function readCrawlFile(path: string): Promise<CrawlOptions> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read the crawl file ${path} (${codeOf(error) ?? messageOf(error)}). Check --config.`);
  });
  const options = await parseCrawlFile(decodeSaved(bytes), path);
  const { seedsFile } = options;
  if (typeof seedsFile !== 'string' || seedsFile === '-') return options;
  return { ...options, seedsFile: resolve(dirname(path), seedsFile) };
}

export async function storedOptions(folder: CrawlFolder): Promise<CrawlOptions | undefined> {
  const text = await folder.text(STORED);
  return text === undefined ? undefined : parseCrawlFile(text, folder.pathOf(STORED));
}

export async function storeOptions(folder: CrawlFolder, options: CrawlOptions): Promise<void> {
  const { stringify } = await import('yaml');
  await folder.put(STORED, `# The options that this crawl runs under. Its seeds are in seeds/.\n${stringify(options)}`);
}
