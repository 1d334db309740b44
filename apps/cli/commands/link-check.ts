import { jsonLine, plural, printable } from '../../../libs/base/index.ts';
import type { Status } from '../../../libs/control/index.ts';
import { brokenLinks } from '../../../libs/export/link-check/index.ts';
import type { CrawlFolder } from '../../../libs/storage/index.ts';
import type { CommandContext } from '../command.ts';
import { print } from '../output.ts';

function limitThatCut({ endedBy, reasons: { skipped } }: Status): string | undefined {
  if (endedBy !== 'complete') return endedBy ?? undefined;
  if (skipped['max-depth']) return 'max-depth';
  return skipped['seed-limit'] ? 'max-pages-per-seed' : undefined;
}

/** Prints the broken links. True if there are none, and no limit left some unchecked. */
export async function passesLinkCheck(
  { machine, log }: Pick<CommandContext, 'machine' | 'log'>,
  folder: CrawlFolder,
  status: Status,
): Promise<boolean> {
  const counts = { broken: 0, unverified: 0 };
  for await (const { verdict, ...link } of brokenLinks(folder)) {
    counts[verdict]++;
    if (verdict === 'unverified') continue;
    const line = `${link.status ?? link.reason} ${link.to}${link.from ? ` on ${link.from}` : ''}`;
    await print(machine.json ? jsonLine(link) : `${printable(line)}\n`);
  }
  const limit = limitThatCut(status);
  const found = `${plural(counts.broken, 'broken link')}, and ${counts.unverified} that could not be verified.`;
  const passes = counts.broken === 0 && !limit;
  log[passes ? 'info' : 'error'](counts, limit ? `${found} --${limit} cut the check short.` : found);
  return passes;
}
