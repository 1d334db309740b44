import { jsonLine, plural, printable } from '../../../libs/base/index.ts';
import type { Catalog, SearchHit } from '../../../libs/search/catalog/index.ts';
import { engineOf, openSqliteCatalog, readLink, sqliteEngine } from '../../../libs/search/engine/index.ts';
import { type RankedNode, rankPairs } from '../../../libs/search/rank/index.ts';
import { type CrawlFolder, openFolder, readRecords, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import type { RANK_OPTIONS, SEARCH_OPTIONS } from '../command-options.ts';
import { commandLine, print } from '../output.ts';
import { screen } from '../screen.ts';

type Context = Omit<CommandContext, 'options'>;

interface ItemText<Item> {
  readonly item: (item: Item) => string;
  readonly none: string;
}

/** Prints each item, as JSON or as text. */
async function printAll<Item>({ machine }: Context, items: Iterable<Item>, text: ItemText<Item>): Promise<void> {
  let count = 0;
  for (const item of items) {
    count++;
    await print(machine.json ? jsonLine(item) : text.item(item));
  }
  if (count === 0 && !machine.json) screen.print(`${text.none}\n`);
}

/** Prints what `read` gives from the SQLite index. */
async function printFrom<Item>(
  context: Context,
  read: (catalog: Catalog) => Iterable<Item>,
  text: ItemText<Item>,
): Promise<undefined> {
  const { args, machine, log } = context;
  const folder = await openFolder(machine.data, args[0]);
  const catalog = await openSqliteCatalog(folder);
  try {
    await printAll(context, read(catalog), text);
  } finally {
    catalog.close();
  }
  if ((await sqliteEngine(folder).lag()) === 0) return undefined;
  if (await readLink(folder)) {
    const rebuild = commandLine(machine, 'reindex', folder.name, '--sqlite');
    log.info(`The SQLite index lacks some pages, as indexers keep only OpenSearch in step. To add them: ${rebuild}`);
  } else noteLag(context, folder);
  return undefined;
}

function noteLag({ machine, log }: Context, { name }: CrawlFolder): void {
  log.info(`Some pages are not indexed yet. If no indexer runs: ${commandLine(machine, 'reindex', name)}`);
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

export const search: CommandAction<typeof SEARCH_OPTIONS> = async (context) => {
  const { args, machine } = context;
  const { host, top } = context.options;
  const options = { ...(host && { host }), limit: top || Number.MAX_SAFE_INTEGER };
  const folder = await openFolder(machine.data, args[0], machine.store);
  const engine = await engineOf(folder, machine.opensearch);
  const hits = await engine.search(args.slice(1).join(' '), options);
  await printAll(context, hits, { item: hitText, none: 'No page matches.' });
  if ((await engine.lag()) > 0) noteLag(context, folder);
  return undefined;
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
