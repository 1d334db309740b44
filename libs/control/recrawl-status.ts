import type { Settings } from '../config/index.ts';
import type { ProcessStatus, Snapshot } from '../frontier/index.ts';
import type { ChangeKind, Finding, ScheduleSummary } from '../model/index.ts';

/** What a continuous crawl adds to the status. */
export interface RecrawlStatus extends ScheduleSummary {
  /** All revisits so far, and by what they found. */
  readonly visits: number;
  readonly found: Readonly<Record<Finding, number>>;
  readonly changes: Readonly<Record<ChangeKind, number>>;
}

const EMPTY_SCHEDULE: ScheduleSummary = { scheduled: 0, overdue: 0, nextDueAt: null, plannedPerDay: 0 };

export const hasRevisited = ({ counts }: Snapshot): boolean =>
  Object.keys(counts).some((name) => name.startsWith('revisits:'));

/** Null while --recrawl is off. */
export function recrawlStatusOf({ counts, schedule }: Snapshot, { recrawl }: Settings): RecrawlStatus | null {
  if (recrawl === 'off') return null;
  const visits = (finding: Finding): number => counts[`revisits:${finding}`] ?? 0;
  const changes = (kind: ChangeKind): number => counts[`changes:${kind}`] ?? 0;
  const found = {
    changed: visits('changed'),
    unchanged: visits('unchanged'),
    unconfirmed: visits('unconfirmed'),
    trouble: visits('trouble'),
  };
  return {
    ...(schedule ?? EMPTY_SCHEDULE),
    visits: Object.values(found).reduce((sum, count) => sum + count),
    found,
    changes: { added: changes('added'), changed: changes('changed'), gone: changes('gone') },
  };
}

/** Why a running crawl's pages are not visited as often as its options ask. */
export function recrawlHoldUps(
  { state, schedule }: Snapshot,
  settings: Settings,
  processes: readonly ProcessStatus[],
): string[] {
  if (state !== 'running' || settings.recrawl === 'off') return [];
  const hasCoordinator = processes.some(({ role }) => role === 'coordinator');
  if (!hasCoordinator) return ['No coordinator is alive, so no revisits are queued. Start one with weft coordinator.'];
  const { recrawl, recrawlBudget: budget } = settings;
  const allowedPerDay = budget ? (budget.requests / budget.ms) * 86_400_000 : Infinity;
  if ((schedule?.plannedPerDay ?? 0) <= Math.ceil(allowedPerDay * 1.05)) return [];
  const option = recrawl === 'auto' ? '--recrawl-max' : '--recrawl';
  return [`--recrawl-budget is too small to visit every page within ${option}, so visits come later.`];
}
