// From a request for a crawl to the options that it starts with.
import { isNode, LineCounter, parseDocument } from 'yaml';
import { type CrawlOptions, nameFromHost, settingsOf } from '../../libs/config/index.ts';
import { messageOf } from '../../libs/errors/index.ts';
import { parseSeed } from '../../libs/seeds/index.ts';
import { hostOf } from '../../libs/url/index.ts';
import { type Mistake, refuseFor } from './refusal.ts';
import type { Allowance } from './setup.ts';
import { optionMistakes } from './vetting.ts';

/** As in a crawl file, a key with no value is not given. */
const withoutBlanks = (options: object): CrawlOptions =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== null));

function readFile(text: string): { options: CrawlOptions; lineOf: (field: string) => number | undefined } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  refuseFor(document.errors.map(({ pos, message }) => ({ field: '', line: lineAt(pos[0]), message: `${message}.` })));
  let options: unknown;
  try {
    // Through JSON, so that what is vetted is plain data with no cycle.
    options = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (error) {
    refuseFor([{ field: '', message: `${messageOf(error).split('\n', 1)[0]}.` }]);
  }
  if (typeof options !== 'object' || Array.isArray(options))
    refuseFor([{ field: '', line: 1, message: 'A crawl file is a list of "option: value" lines.' }]);
  const lineOf = (field: string): number | undefined => {
    const node = document.getIn(field.split('.'), true);
    if (isNode(node) && node.range) return lineAt(node.range[0]);
    return field.includes('.') ? lineOf(field.replace(/\.[^.]*$/, '')) : undefined;
  };
  return { options: options as CrawlOptions, lineOf };
}

function nameOf(options: CrawlOptions): string | undefined {
  const { name, seeds } = settingsOf(options);
  const seed = parseSeed(seeds[0] ?? '');
  return name ?? ('url' in seed ? nameFromHost(hostOf(seed.url)) : undefined);
}

/** Checks options, or a crawl file's text, and refuses with every mistake. */
export function orderOf(asked: CrawlOptions | string, allowance: Allowance): { name: string; given: CrawlOptions } {
  const file = typeof asked === 'string' ? readFile(asked) : { options: asked, lineOf: () => undefined };
  const options = withoutBlanks(file.options);
  const mistakes: Mistake[] = optionMistakes(options, allowance);
  if ([options.seeds ?? options.seedsFile ?? []].flat().length === 0)
    mistakes.unshift({ field: 'seeds', message: 'Give a URL to start from.' });
  if (options.seedsFile === '-') mistakes.push({ field: 'seedsFile', message: 'The console has no standard input.' });
  refuseFor(mistakes.map((mistake) => ({ ...mistake, line: file.lineOf(mistake.field) })));
  const name = nameOf(options) ?? '';
  if (!name) refuseFor([{ field: 'name', message: 'Name the crawl.' }]);
  const { allowPrivate } = allowance;
  return { name, given: { ...(allowPrivate.length > 0 && { allowPrivate }), ...options, name } };
}
