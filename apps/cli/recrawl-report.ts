// A continuous crawl's part of the status, in words.
import { formatCount, plural } from '../../libs/base/index.ts';
import type { Status } from '../../libs/control/index.ts';

type Counts = Readonly<Record<string, number>>;

const sumOf = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

const inWords = (counts: Counts): string =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `${formatCount(count)} ${word}`)
    .join(', ');

export const recrawlProgress = ({ recrawl }: Status): string[] =>
  recrawl ? [plural(recrawl.visits, 'revisit'), plural(sumOf(recrawl.changes), 'change')] : [];

export function recrawlRows({ recrawl }: Status): string[][] {
  if (!recrawl) return [];
  const { scheduled, overdue, nextDueAt, plannedPerDay, visits, found, changes } = recrawl;
  const due = overdue > 0 ? `${formatCount(overdue)} overdue` : nextDueAt && `the next is due at ${nextDueAt}`;
  const notes = [`${plural(plannedPerDay, 'visit')} a day`, due].filter(Boolean);
  return [
    ['scheduled', formatCount(scheduled), notes.join(', ')],
    ['revisits', formatCount(visits), inWords(found)],
    ['changes', formatCount(sumOf(changes)), inWords(changes)],
  ];
}
