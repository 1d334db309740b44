import { formatDuration } from '../base/index.ts';
import { opensInMs, type Settings, settingsOf } from '../config/index.ts';
import type { ProcessStatus, Snapshot } from '../frontier/index.ts';
import { redisTrouble } from '../frontier/index.ts';
import type { TrapVerdict } from '../scope/traps/index.ts';
import type { CrawlHandle } from './crawl.ts';
import { type HostStatus, hostStatus } from './host-status.ts';
import { type RecrawlStatus, recrawlHoldUps, recrawlStatusOf } from './recrawl-status.ts';
import { trapVerdicts } from './traps.ts';
import { type WebhookReport, webhookReportOf } from './webhook-report.ts';

/** A browser takes a moment to start, so for this long its absence is no news. */
const RENDERER_START_MS = 5000;

type Counts = Readonly<Record<string, number>>;

/** What `weft status --json` prints. */
export interface Status {
  readonly name: string;
  readonly state: 'running' | 'paused' | 'stopped' | 'finished';
  readonly endedBy: string | null;
  readonly queued: number;
  readonly active: number;
  readonly fetched: number;
  readonly failed: number;
  readonly skipped: number;
  readonly workers: number;
  readonly pagesPerSecond: number;
  readonly bytes: number;
  readonly elapsedMs: number;
  /** Of the fetched ones. */
  readonly answered4xx: number;
  /** Bodies and link lists that were cut short. */
  readonly cut: number;
  /** Pages that had not changed since the baseline. */
  readonly unchanged: number;
  readonly rendered: number;
  /** With rendering off, the pages that look as if they need it. */
  readonly needBrowser: number;
  /** Of the queued ones. */
  readonly waitingForBrowser: number;
  /** Of the queued ones: those that wait in files, and those whose hosts have no queue yet. A URL may be both. */
  readonly spilled: number;
  readonly backlog: number;
  /** Not those that answered 401 or 403. */
  readonly seedsFetched: number;
  /** It has ended, and each seed that answered did so with a bot check, 401 or 403. */
  readonly turnedAway: boolean;
  readonly reasons: { readonly skipped: Counts; readonly failed: Counts };
  /** The 100 shapes that most URLs were skipped for. */
  readonly traps: readonly TrapVerdict[];
  readonly sitemaps: Counts;
  /** Documents that were fetched and give no text, by reason. */
  readonly unreadable: Counts;
  /** Null unless the crawl goes on with --recrawl. */
  readonly recrawl: RecrawlStatus | null;
  /** Sentences on what holds up the whole crawl, or its index. */
  readonly holdUps: readonly string[];
  /** Only for a crawl that has one. */
  readonly webhook?: WebhookReport;
  readonly hostsWaiting: number;
  readonly hosts: readonly HostStatus[];
  readonly processes: readonly ProcessStatus[];
}

function countsUnder(counts: Counts, prefix: string): Counts {
  const entries = Object.entries(counts).filter(([name, count]) => name.startsWith(prefix) && count > 0);
  return Object.fromEntries(
    entries.sort((a, b) => b[1] - a[1]).map(([name, count]) => [name.slice(prefix.length), count]),
  );
}

function whoWaits({ login, render }: Settings, counts: Counts): string {
  if (!login?.steps) return 'Pages wait';
  return render === 'off' || !counts.fetched ? 'The login waits' : 'Pages or the login wait';
}

function holdUpsOf(
  { state, fault, isSeeding, now, counts, elapsedMs }: Snapshot,
  settings: Settings,
  workers: readonly ProcessStatus[],
): string[] {
  if (state === 'paused') return ['It is paused. Go on with weft resume.'];
  if (state !== 'running') return fault ? [fault] : [];
  const sleepMs = opensInMs(settings.window, now);
  const lacksRenderer = elapsedMs > RENDERER_START_MS && !workers.some(({ tabs }) => tabs);
  const unserved = lacksRenderer ? (counts['queued:render'] ?? 0) : 0;
  return [
    isSeeding && 'Seeds are still going in. If that was cut off, weft resume repeats it.',
    sleepMs > 0 && `It sleeps outside its window, which opens in ${formatDuration(sleepMs)}.`,
    workers.length === 0 && 'No worker is alive. Start one with weft worker.',
    unserved > 0 &&
      `${whoWaits(settings, counts)} for a browser, and no renderer is alive. Start one with weft renderer.`,
    ...new Set(workers.map(({ trouble }) => trouble)),
  ].filter((sentence) => typeof sentence === 'string');
}

/** `hosts` is how many of the hosts with the longest queues to describe. */
export async function readStatus(
  { name, inspection, processes: roll, partitions }: CrawlHandle,
  hosts = 10,
): Promise<Status> {
  const [snapshot, processes, longest, trouble] = await Promise.all([
    inspection.snapshot(),
    roll.alive(),
    hosts > 0 ? inspection.hosts(hosts) : [],
    redisTrouble(
      partitions.redis,
      partitions.all.map(({ prefix }) => prefix),
    ),
  ]);
  const { state, counts } = snapshot;
  const workers = processes.filter(({ role }) => role === 'worker');
  const settings = settingsOf(snapshot.options);
  const ofIndex = new Set(processes.flatMap((process) => (process.role === 'indexer' && process.trouble) || []));
  const holdUps = [
    ...holdUpsOf(snapshot, settings, workers),
    ...recrawlHoldUps(snapshot, settings, processes),
    ...ofIndex,
  ];
  return {
    name,
    state: state === 'deleted' ? 'stopped' : state,
    endedBy: snapshot.endedBy,
    queued: counts.queued ?? 0,
    active: counts.active ?? 0,
    fetched: counts.fetched ?? 0,
    failed: counts.failed ?? 0,
    skipped: counts.skipped ?? 0,
    workers: workers.length,
    pagesPerSecond: Number(workers.reduce((sum, { pagesPerSecond = 0 }) => sum + pagesPerSecond, 0).toFixed(1)),
    bytes: counts.bytes ?? 0,
    elapsedMs: snapshot.elapsedMs,
    answered4xx: counts['answered-4xx'] ?? 0,
    cut: counts.cut ?? 0,
    unchanged: counts.unchanged ?? 0,
    rendered: counts.rendered ?? 0,
    needBrowser: counts['need-browser'] ?? 0,
    waitingForBrowser: counts['queued:render'] ?? 0,
    spilled: counts.spilled ?? 0,
    backlog: counts.backlog ?? 0,
    seedsFetched: counts['seeds:fetched'] ?? 0,
    turnedAway:
      state === 'finished' && !counts.queued && !counts['seeds:fetched'] && Boolean(counts['seeds:turned-away']),
    reasons: { skipped: countsUnder(counts, 'skipped:'), failed: countsUnder(counts, 'failed:') },
    traps: counts['skipped:trap'] ? await trapVerdicts({ partitions }) : [],
    sitemaps: countsUnder(counts, 'sitemaps:'),
    unreadable: countsUnder(counts, 'unreadable:'),
    recrawl: recrawlStatusOf(snapshot, settings),
    holdUps: trouble ? [trouble, ...holdUps] : holdUps,
    ...(settings.webhook && { webhook: webhookReportOf(snapshot) }),
    hostsWaiting: snapshot.hosts,
    hosts: longest.map((host) => hostStatus(host, snapshot, processes)),
    processes,
  };
}
