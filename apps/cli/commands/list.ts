import pLimit from 'p-limit';
import { formatCount, formatSize, formatTable, jsonLine, messageOf } from '../../../libs/base/index.ts';
import { type Backends, crawlNames, type LocatedCrawl, readStatus, withCrawl } from '../../../libs/control/index.ts';
import { archiveFilesOf } from '../../../libs/storage/index.ts';
import type { QuietAction } from '../command.ts';
import { print } from '../output.ts';
import { stateWords } from '../report.ts';

/** Each may have a private Redis to start. */
const CRAWLS_AT_ONCE = 4;

/** Local time, as in 2026-03-01 14:05, which is how Sweden writes it. */
const formatDate = (ms: number): string =>
  new Date(ms).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });

async function factsOf({ crawl, folder }: LocatedCrawl): Promise<string[]> {
  const status = await readStatus(crawl, 0);
  const files = folder ? await archiveFilesOf(folder) : [];
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const writtenAt = files.reduce((latest, { modifiedAt }) => Math.max(latest, modifiedAt), 0);
  const ofFiles = files.length > 0 ? [formatSize(size), formatDate(writtenAt)] : ['-', '-'];
  return [stateWords(status), formatCount(status.fetched), ...ofFiles];
}

/** One crawl's trouble does not hide the others. */
async function rowOf(place: Backends, name: string): Promise<string[]> {
  const facts = await withCrawl(place, name, factsOf).catch((error) => ['unknown', '-', '-', '-', messageOf(error)]);
  return [name, ...facts];
}

/** A program that reads the list gets names alone. */
export const showCrawls: QuietAction = async ({ machine }) => {
  const names = await crawlNames(machine);
  if (machine.json) return print(names.map((name) => jsonLine({ name })).join(''));
  if (!process.stdout.isTTY) return print(names.map((name) => `${name}\n`).join(''));
  if (names.length === 0) return print(`There is no crawl in ${machine.data}.\n`);
  const rows = await pLimit(CRAWLS_AT_ONCE).map(names, (name) => rowOf(machine, name));
  return print(formatTable([['name', 'state', 'pages', 'size', 'last written'], ...rows]));
};
