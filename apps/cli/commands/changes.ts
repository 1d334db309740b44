import { formatSize, jsonLine, plural, printable, UserError } from '../../../libs/base/index.ts';
import { ChangeReader, type PageHistory, reportWithoutDiff } from '../../../libs/control/changes/index.ts';
import type { PageRecord } from '../../../libs/model/index.ts';
import type { Change } from '../../../libs/recrawl/index.ts';
import { openFolder, readCompaction, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import type { CHANGES_OPTIONS, HISTORY_OPTIONS } from '../command-options.ts';
import { diffText } from '../diff-text.ts';
import { commandLine, print } from '../output.ts';
import { urlsMeantBy } from '../spellings.ts';

type Context = Pick<CommandContext, 'args' | 'machine'>;

async function withReader(
  { args: [name], machine }: Context,
  use: (reader: ChangeReader) => Promise<void>,
): Promise<undefined> {
  const reader = await ChangeReader.of(await openFolder(machine.data, name, machine.store));
  await use(reader).finally(() => reader.close());
  throwIfDamaged(reader.folder);
  return undefined;
}

const toTheSecond = (time: string): string => time.replace(/\.\d+Z$/, 'Z');

/** All the text of a page that came or went would bury the rest, so its title stands for it. */
async function changeText(reader: ChangeReader, change: Change, showsDiff: boolean): Promise<string> {
  const head = `${toTheSecond(change.at)}  ${change.change.padEnd(9)}${printable(change.url)}\n`;
  if (!showsDiff) return head;
  if (change.change === 'changed') return head + diffText((await reader.report(change)).diff);
  const title = (change.change === 'added' ? change.after : change.before)?.title;
  return title ? `${head}      ${printable(title)}\n` : head;
}

export const listChanges: CommandAction<typeof CHANGES_OPTIONS> = (context) =>
  withReader(context, async (reader) => {
    const { machine, options, log } = context;
    const { name } = reader.folder;
    if (!reader.isRecrawling && reader.versions.lastCursor() === 0) {
      const start = commandLine(machine, 'crawl', '--name', name, '--recrawl', 'auto');
      throw new UserError(
        `${name} visits each page once, so it has no changes. Use weft diff for two crawls, or watch it with: ${start}`,
      );
    }
    const { historyWholeSince } = await readCompaction(reader.folder);
    if ((options.since?.cursor ?? options.since?.time ?? 0) < historyWholeSince) {
      log.warn(
        `Changes from before ${new Date(historyWholeSince).toISOString()} may be missing, as not all versions are kept.`,
      );
    }
    let count = 0;
    let cursor: number | undefined;
    for await (const change of reader.changes(options, machine)) {
      if (!machine.json) await print(await changeText(reader, change, !options.noDiff));
      else await print(jsonLine(options.noDiff ? reportWithoutDiff(change) : await reader.report(change)));
      count++;
      cursor = change.cursor;
    }
    if (cursor === undefined)
      return log.info({ count }, `No change has been found${options.since ? ' since then' : ' so far'}.`);
    log.info(
      { count, cursor },
      `${plural(count, 'change')}. For later ones: ${commandLine(machine, 'changes', name, '--since', String(cursor))}`,
    );
  });

function versionLine({ fetchedAt, change, status, bytes, location, title }: PageRecord, isFirst: boolean): string {
  const kind = change ?? (isFirst ? 'first' : 'stored');
  const about = [`HTTP ${status}`, formatSize(bytes), location ? `to ${location}` : title].filter(Boolean).join(', ');
  return `${toTheSecond(fetchedAt ?? '')}  ${kind.padEnd(9)}${printable(about)}\n`;
}

function visitLines({ nextVisit }: PageHistory): string {
  if (!nextVisit) return '';
  const { visitedAt, found, detail, dueAt, isQueued } = nextVisit;
  const finding = found ? `: ${found}${detail ? ` (${printable(detail)})` : ''}` : '';
  const planned = dueAt ? `due at ${toTheSecond(dueAt)}` : 'not planned yet';
  return `Last visit at ${toTheSecond(visitedAt)}${finding}. The next is ${isQueued ? 'queued' : planned}.\n`;
}

async function findHistory(reader: ChangeReader, typed: string): Promise<PageHistory> {
  const spellings = urlsMeantBy(typed);
  for (const url of spellings) {
    const history = await reader.history(url);
    if (history.versions.length > 0) return history;
  }
  throwIfDamaged(reader.folder);
  throw new UserError(
    `${reader.folder.name} has no version of ${printable(spellings[0])}. weft why says what became of it.`,
  );
}

export const listVersions: CommandAction<typeof HISTORY_OPTIONS> = (context) =>
  withReader(context, async (reader) => {
    const { args, machine, options } = context;
    await reader.catchUp(machine);
    const history = await findHistory(reader, args[1] ?? '');
    const { versions } = history;
    for (const [at, version] of versions.entries()) {
      const diff = options.diff && at > 0 ? await reader.diff(versions[at - 1], version) : undefined;
      if (machine.json) await print(jsonLine({ ...version, diff }));
      else await print(versionLine(version, at === 0) + (diff === undefined ? '' : diffText(diff)));
    }
    if (!machine.json) await print(visitLines(history));
  });
