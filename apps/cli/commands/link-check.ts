import { formatCount, jsonLine, plural, printable } from '../../../libs/base/index.ts';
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

/** The reasons for which the user has chosen not to look, or that leave nothing to look at. */
const CHOSEN_REASONS = new Set(['scheme', 'out-of-scope', 'excluded', 'not-included', 'blocked', 'next-spelling']);

function uncheckedNote({ cut, reasons: { skipped } }: Status): string | undefined {
  const unchecked = Object.entries(skipped).filter(([reason]) => !CHOSEN_REASONS.has(reason));
  const counts = unchecked.map(([reason, count]) => `${formatCount(count)} ${reason}`);
  if (cut > 0) counts.push(`the rest of ${plural(cut, 'file')} cut short`);
  return counts.length > 0 ? `Skipped, and so not checked: ${counts.join(', ')}.` : undefined;
}

/** Why the check cannot pass, even with no broken link. */
function shortfallOf(status: Status): string | undefined {
  const limit = limitThatCut(status);
  if (limit) return `--${limit} cut the check short.`;
  const wasCrawledWithoutCheck = status.reasons.skipped.nofollow !== undefined;
  return wasCrawledWithoutCheck ? 'An earlier run left out the links of nofollow pages. Give --fresh.' : undefined;
}

/** Prints the broken links. True if there are none, and no limit left some unchecked. */
export async function passesLinkCheck(
  { machine, log }: Pick<CommandContext, 'machine' | 'log'>,
  folder: CrawlFolder,
  status: Status,
  anchors: boolean,
): Promise<boolean> {
  const counts = { broken: 0, unverified: 0 };
  for await (const { verdict, ...link } of brokenLinks(folder, { anchors })) {
    counts[verdict]++;
    if (verdict === 'unverified') continue;
    const cause = link.reason === 'bot-check' ? link.reason : (link.status ?? link.reason);
    const line = `${cause} ${link.to}${link.from ? ` on ${link.from}` : ''}`;
    await print(machine.json ? jsonLine(link) : `${printable(line)}\n`);
  }
  const shortfall = shortfallOf(status);
  const found = `${plural(counts.broken, 'broken link')}, and ${counts.unverified} that could not be verified.`;
  const passes = counts.broken === 0 && !shortfall;
  log[passes ? 'info' : 'error'](counts, [found, shortfall, uncheckedNote(status)].filter(Boolean).join(' '));
  return passes;
}
