import { availableParallelism } from 'node:os';
import { plural } from '../../../libs/base/index.ts';
import {
  engineOf,
  type IndexerOptions,
  linkToOpenSearch,
  requireOpenSearch,
  type SearchEngine,
  sqliteEngine,
} from '../../../libs/search/engine/index.ts';
import { type CrawlFolder, type LogLine, LogView, openFolder, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { CommandAction } from '../command.ts';
import type { REINDEX_OPTIONS } from '../command-options.ts';
import { print } from '../output.ts';
import { screen } from '../screen.ts';

/** The crawl moves to a given OpenSearch, unless that does not answer. */
async function chosenEngine(folder: CrawlFolder, opensearch: string | undefined): Promise<SearchEngine> {
  if (opensearch) {
    await requireOpenSearch(opensearch);
    await linkToOpenSearch(folder, opensearch);
  }
  return engineOf(folder, opensearch);
}

/** Gives lines the fields that an export would. */
async function fieldPicker(folder: CrawlFolder): Promise<IndexerOptions['withCurrentFields']> {
  const rules = await (await import('../../../libs/extensions/rules/index.ts')).StoredRules.of(folder);
  return async (lines) => {
    const current: LogLine[] = [];
    for (const line of lines) current.push({ ...line, fields: await rules.fieldsOf(line) });
    return current;
  };
}

export const reindex: CommandAction<typeof REINDEX_OPTIONS> = async ({ args: [name], machine, options, log }) => {
  const folder = await openFolder(machine.data, name, machine.store);
  const engine = options.sqlite ? sqliteEngine(folder) : await chosenEngine(folder, machine.opensearch);
  const { logs } = await LogView.of(folder);
  const logBytes = logs.reduce((sum, { size }) => sum + size, 0);
  let pages = 0;
  let rejected = 0;
  await engine.rebuild({
    threads: machine.workers ?? availableParallelism(),
    withCurrentFields: engine.indexName ? await fieldPicker(folder) : undefined,
    warn(message) {
      rejected++;
      log.warn(message);
    },
    onProgress({ indexed, bytesLeft }) {
      pages = indexed;
      const percent = Math.floor(100 * (1 - bytesLeft / Math.max(1, bytesLeft, logBytes)));
      screen.progress(`Indexed ${plural(indexed, 'URL')}, ${percent}% of the crawl`);
    },
  });
  screen.progress('');
  const place = engine.indexName ? ` in OpenSearch, as ${engine.indexName}` : '';
  const losses = rejected > 0 ? ` It rejected all or part of ${plural(rejected, 'page')}.` : '';
  await print(`Indexed ${plural(pages, 'URL')} of ${folder.name}${place}.${losses}\n`);
  throwIfDamaged(folder);
  return undefined;
};
