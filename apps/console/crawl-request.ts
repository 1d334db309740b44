// From a request for a crawl to the options that it starts with.
import { isMap, isNode, LineCounter, parseDocument } from 'yaml';
import { type CrawlOptions, checkCrawlFile, nameFromHost, resumeOptions, settingsOf } from '../../libs/config/index.ts';
import { hostOf } from '../../libs/model/index.ts';
import { parseSeed } from '../../libs/seeds/index.ts';
import { type FieldProblem, refuseIfAny } from './http-error.ts';
import { refusedOptions } from './option-allow-list.ts';
import type { AllowList } from './setup.ts';

/** The line of a key, or of an item in its list. */
function lineFinder(text: string): (field: string) => number | undefined {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, logLevel: 'error' });
  const pairs = isMap(document.contents) ? document.contents.items : [];
  return (field) => {
    const path = field.split('.');
    const item = path.length > 1 ? document.getIn(path, true) : undefined;
    const node = item ?? pairs.find(({ key }) => String(key) === path[0])?.key;
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;
  };
}

/**
 * Checks a crawl file's text, or options as if they were one, and refuses with every problem. The check is given
 * no variable but the allowed ones.
 */
export async function checkedOptions(asked: CrawlOptions | string, allowList: AllowList): Promise<CrawlOptions> {
  const isFile = typeof asked === 'string';
  const variables = Object.fromEntries(allowList.allowVariable.map((name) => [name, process.env[name]]));
  const { options, problems } = await checkCrawlFile(isFile ? asked : JSON.stringify(asked), variables);
  const malformed = problems.map(({ path, line, message }): FieldProblem => {
    return { field: path.join('.'), message: `${message}.`, line: isFile ? line : undefined };
  });
  const wellFormed = Object.entries(options).filter(([key]) => !problems.some(({ path }) => path[0] === key));
  const refused = refusedOptions(Object.fromEntries(wellFormed), allowList);
  const lineOf = isFile && refused.length > 0 ? lineFinder(asked) : () => undefined;
  const all = [...malformed, ...refused.map((problem) => ({ ...problem, line: lineOf(problem.field) }))];
  refuseIfAny(all.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
  return options;
}

export async function crawlFromRequest(
  asked: CrawlOptions | string,
  allowList: AllowList,
): Promise<{ name: string; given: CrawlOptions }> {
  const options = await checkedOptions(asked, allowList);
  const { seeds, seedsFile, name: written } = settingsOf(options);
  const first = parseSeed(seeds[0] ?? '');
  const name = written ?? ('url' in first ? nameFromHost(hostOf(first.url)) : '');
  if (seeds.length === 0 && !seedsFile) refuseIfAny([{ field: 'seeds', message: 'Give a URL to start from.' }]);
  if (seedsFile === '-') refuseIfAny([{ field: 'seedsFile', message: 'The console has no standard input to read.' }]);
  if (!name) refuseIfAny([{ field: 'name', message: 'Name the crawl.' }]);
  const { allowPrivate } = allowList;
  const given = { ...(allowPrivate.length > 0 && { allowPrivate }), ...options, name };
  // Throws for options that conflict, before the crawl has a folder.
  resumeOptions(name, undefined, given);
  return { name, given };
}
