import { availableParallelism } from 'node:os';
import { jsonLine, plural, printable } from '../../../libs/base/index.ts';
import { type Catalog, openCatalog, type SearchHit } from '../../../libs/search/catalog/index.ts';
import { indexLag, rebuildIndex } from '../../../libs/search/indexing/index.ts';
import { type RankedNode, rankPairs } from '../../../libs/search/rank/index.ts';
import { listLogs, openFolder, readRecords, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import type { RANK_OPTIONS, SEARCH_OPTIONS } from '../command-options.ts';
import { commandLine, print } from '../output.ts';
import { screen } from '../screen.ts';

/** Prints each item that `read` gives, as JSON or as text. */
async function printFrom<Item>(
  { args: [name], machine, log }: Omit<CommandContext, 'options'>,
  read: (catalog: Catalog) => Iterable<Item>,
  text: { readonly item: (item: Item) => string; readonly none: string },
): Promise<undefined> {
  const folder = await openFolder(machine.data, name);
  const catalog = openCatalog(folder);
  let count = 0;
  try {
    for (const item of read(catalog)) {
      count++;
      await print(machine.json ? jsonLine(item) : text.item(item));
    }
  } finally {
    catalog.close();
  }
  if (count === 0 && !machine.json) screen.print(`${text.none}\n`);
  if ((await indexLag(folder)) > 0) {
    log.info(`Some pages are not indexed yet. If no indexer runs: ${commandLine(machine, 'reindex', folder.name)}`);
  }
  return undefined;
}

function highlighted({ snippet, highlights }: SearchHit): string {
  const [on, off] = process.stdout.isTTY && !process.env.NO_COLOR ? ['\x1b[1m', '\x1b[22m'] : ['[', ']'];
  let text = '';
  let from = 0;
  for (const [start, end] of highlights) {
    text += `${printable(snippet.slice(from, start))}${on}${printable(snippet.slice(start, end))}${off}`;
    from = end;
  }
  return text + printable(snippet.slice(from));
}

function hitText(hit: SearchHit): string {
  const copies = hit.copies > 0 ? `  (and ${hit.copies} ${hit.copies === 1 ? 'copy' : 'copies'})` : '';
  return `${printable(hit.title || '(no title)')}\n  ${printable(hit.url)}${copies}\n  ${highlighted(hit)}\n\n`;
}

export const search: CommandAction<typeof SEARCH_OPTIONS> = (context) => {
  const { host, top } = context.options;
  const options = { ...(host && { host }), limit: top || Number.MAX_SAFE_INTEGER };
  const query = context.args.slice(1).join(' ');
  return printFrom(context, (catalog) => catalog.search(query, options), { item: hitText, none: 'No page matches.' });
};

const rankText = {
  item: ({ id, rank }: RankedNode): string => `${rank.toFixed(8)}  ${printable(id)}\n`,
  none: 'There is nothing to rank.',
};

/** The rules' graph is read from the page log, so it needs no index. */
async function rankFields({ args: [name], machine, options }: CommandContext<typeof RANK_OPTIONS>): Promise<undefined> {
  const folder = await openFolder(machine.data, name);
  const { StoredRules } = await import('../../../libs/extensions/rules/index.ts');
  const edges: [string, string][] = [];
  for await (const edge of (await StoredRules.of(folder)).edges(readRecords(folder))) edges.push(edge);
  for (const node of rankPairs(edges, options.top)) await print(machine.json ? jsonLine(node) : rankText.item(node));
  if (edges.length === 0 && !machine.json) screen.print(`${rankText.none}\n`);
  throwIfDamaged(folder);
  return undefined;
}

export const rank: CommandAction<typeof RANK_OPTIONS> = (context) => {
  const { graph, top } = context.options;
  return graph === 'fields'
    ? rankFields(context)
    : printFrom(context, (catalog) => catalog.rank({ graph, top }), rankText);
};

export const duplicates: CommandAction = (context) =>
  printFrom(context, (catalog) => catalog.duplicates(), {
    item: ({ kind, urls }) =>
      `${kind}, ${plural(urls.length, 'page')}\n${urls.map((url) => `  ${printable(url)}\n`).join('')}`,
    none: 'No page is a copy of another.',
  });

export const reindex: CommandAction = async ({ args: [name], machine }) => {
  const folder = await openFolder(machine.data, name, machine.store);
  const logs = await listLogs(folder);
  const logBytes = logs.reduce((sum, { size }) => sum + size, 0);
  let pages = 0;
  await rebuildIndex(folder, {
    threads: machine.workers ?? availableParallelism(),
    onProgress({ indexed, bytesLeft }) {
      pages = indexed;
      const percent = Math.floor(100 * (1 - bytesLeft / Math.max(1, bytesLeft, logBytes)));
      screen.progress(`Indexed ${plural(indexed, 'URL')}, ${percent}% of the crawl`);
    },
  });
  screen.progress('');
  await print(`Indexed ${plural(pages, 'URL')} of ${folder.name}.\n`);
  throwIfDamaged(folder);
  return undefined;
};
