import { formatSize, jsonLine, plural } from '../../../libs/base/index.ts';
import { type CompactionSummary, compactNow, detachCrawl } from '../../../libs/control/compaction/index.ts';
import { requireFolder, withCrawl } from '../../../libs/control/index.ts';
import type { CommandAction } from '../command.ts';
import type { COMPACT_OPTIONS } from '../command-options.ts';
import { print } from '../output.ts';

const sizeText = ({ bytesBefore, bytesAfter }: CompactionSummary): string =>
  bytesAfter === null
    ? 'The running crawl removes the replaced files in about a minute.'
    : `Its files took ${formatSize(bytesBefore)}, and now take ${formatSize(bytesAfter)}.`;

export const compact: CommandAction<typeof COMPACT_OPTIONS> = async ({ args: [given], options, machine, log }) => {
  const { name, ...summary } = await withCrawl(machine, given, async (located) => ({
    name: located.crawl.name,
    ...(await compactNow(located.crawl, requireFolder(located), options)),
  }));
  const { dropped, droppedVersions, dependants } = summary;
  if (dependants.length > 0) {
    log.warn(`No WARC file was freed, since ${name} is a baseline of ${dependants.join(', ')}. See weft detach.`);
  }
  const counts = `${plural(droppedVersions, 'old version')} and ${plural(dropped - droppedVersions, 'other log line')}`;
  return print(machine.json ? jsonLine(summary) : `Compacted ${name}, which dropped ${counts}. ${sizeText(summary)}\n`);
};

export const detach: CommandAction = async ({ args: [given], machine }) => {
  const { name, summary } = await withCrawl(machine, given, async (located) => ({
    name: located.crawl.name,
    summary: await detachCrawl(located.crawl, requireFolder(located)),
  }));
  const { imported = 0, baselines = [] } = summary ?? {};
  if (machine.json) return print(jsonLine({ imported, baselines }));
  if (!summary) return print(`${name} is whole already: it needs no other crawl.\n`);
  const copied = `Copied ${plural(imported, 'page')} into ${name}`;
  return print(`${copied}, which no longer needs ${baselines.join(', ')}. ${sizeText(summary)}\n`);
};
