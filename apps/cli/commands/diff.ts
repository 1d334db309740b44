import { jsonLine, plural, printable } from '../../../libs/base/index.ts';
import { storedOptions } from '../../../libs/config/index.ts';
import { diffCrawls } from '../../../libs/export/diff/index.ts';
import { endingOf, openFolder, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { CommandAction } from '../command.ts';
import { print } from '../output.ts';

export const diff: CommandAction = async ({ args: [first, second], machine, log }) => {
  const earlier = await openFolder(machine.data, first, machine.store);
  const later = await openFolder(machine.data, second, machine.store);
  // A crawl with a baseline asks for what it means to compare, so there a page that it never met says nothing.
  const foundAll = (await endingOf(later)) === 'complete' && !(await storedOptions(later))?.baseline;
  let unknown = 0;
  for await (const difference of diffCrawls(earlier, later, foundAll)) {
    const { change, url } = difference;
    if (change === 'unknown') unknown++;
    else await print(machine.json ? jsonLine(difference) : `${change.padEnd(8)}${printable(url)}\n`);
  }
  if (unknown > 0)
    log.info(
      { unknown },
      `${later.name} failed on, skipped or did not reach ${plural(unknown, 'page')} of ${earlier.name}.`,
    );
  throwIfDamaged(earlier, later);
  return undefined;
};
