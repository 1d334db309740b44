import { jsonLine, plural, printable } from '../../../libs/base/index.ts';
import { settingsOf, storedOptions } from '../../../libs/config/index.ts';
import { diffContent, diffCrawls } from '../../../libs/export/diff/index.ts';
import { endingOf, openFolder, throwIfDamaged } from '../../../libs/storage/index.ts';
import { type CommandAction, EXIT_CODES } from '../command.ts';
import type { DIFF_OPTIONS } from '../command-options.ts';
import { diffText } from '../diff-text.ts';
import { print } from '../output.ts';

export const diff: CommandAction<typeof DIFF_OPTIONS> = async ({ args: [first, second], machine, options, log }) => {
  const earlier = await openFolder(machine.data, first, machine.store);
  const later = await openFolder(machine.data, second, machine.store);
  const settings = settingsOf((await storedOptions(later)) ?? {});
  // A crawl with a baseline asks for what it means to compare, so there a page that it never met says nothing.
  const foundAll = (await endingOf(later)) === 'complete' && !settings.baseline;
  const { compareField, compareSelector, compareIgnore, text: showsText } = options;
  const hasOwnComparison = compareField.length + compareSelector.length + compareIgnore.length > 0;
  const ofBytes = diffCrawls(earlier, later, foundAll);
  const differences =
    options.content || showsText || hasOwnComparison
      ? diffContent(ofBytes, { earlier, later }, hasOwnComparison ? options : settings)
      : ofBytes;
  let known = 0;
  let unknown = 0;
  for await (const difference of differences) {
    const { change, url } = difference;
    if (change === 'unknown') {
      unknown++;
      continue;
    }
    known++;
    const diff = showsText && 'diff' in difference ? difference.diff : undefined;
    const text = change === 'changed' && diff !== undefined ? diffText(diff) : '';
    await print(machine.json ? jsonLine({ change, url, diff }) : `${change.padEnd(8)}${printable(url)}\n${text}`);
  }
  if (unknown > 0)
    log.info(
      { unknown },
      `${later.name} failed on, skipped or did not reach ${plural(unknown, 'page')} of ${earlier.name}.`,
    );
  throwIfDamaged(earlier, later);
  return options.exitCode && known > 0 ? EXIT_CODES.failedCheck : EXIT_CODES.done;
};
