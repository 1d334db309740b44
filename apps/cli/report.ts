// A crawl's status, in words.

import { formatCount, formatDuration, formatSize, formatTable, plural, shellWord } from '../../libs/base/index.ts';
import { hasCredentials, type Settings } from '../../libs/config/index.ts';
import type { SkippedAction, Status } from '../../libs/control/index.ts';
import { FAIL_REASONS, SKIP_REASONS, UNREADABLE_REASONS } from '../../libs/model/index.ts';
import { recrawlProgress, recrawlRows } from './recrawl-report.ts';

const MEANINGS: Readonly<Record<string, string>> = { ...SKIP_REASONS, ...FAIL_REASONS, ...UNREADABLE_REASONS };

export const meaningOf = (reason: string | null): string => MEANINGS[reason ?? ''] ?? '';

export function paceLine({ delay, hostConcurrency }: Settings): string {
  const gap = delay === 'auto' ? 'twice its response time (250 ms to 10 s)' : formatDuration(delay);
  const pause = delay === 0 ? 'no pause' : `a pause of ${gap} after each`;
  return `Each host sees ${plural(hostConcurrency, 'request')} at a time, with ${pause}. --delay and --host-concurrency change that.`;
}

/** What a crawl with a credential is told as it starts. */
export function accountAdvice(settings: Settings): string | undefined {
  if (!hasCredentials(settings)) return undefined;
  const risk = settings.followActions
    ? 'With --follow-actions it also follows links that delete or change things.'
    : 'Links that look like actions are skipped, but not every one can be recognised.';
  return `This crawl can do whatever its account can, so use a read-only account. ${risk}`;
}

const ACTIONS_SHOWN = 10;

/** The links that were left alone, of `total` in all. */
export function actionsTable(actions: readonly SkippedAction[], total: number, exportCommand: string): string {
  if (actions.length === 0) return '';
  const rows = actions.slice(0, ACTIONS_SHOWN).map(({ url, detail = '' }) => [`${url} (${detail})`]);
  if (total > rows.length) rows.push([`List all ${formatCount(total)} with: ${exportCommand}`]);
  return `Left alone, as they could change something:\n${formatTable(rows, '  ')}`;
}

const TRAPS_SHOWN = 10;

/** Each verdict with its evidence, and the flag that overrules it. */
export function trapsTable({ traps }: Status): string {
  if (traps.length === 0) return '';
  const rows = traps.slice(0, TRAPS_SHOWN).flatMap(({ host, shape, skipped, detail, pattern }) => [
    [formatCount(skipped), `${host}${shape}: ${detail}`],
    ['', `To fetch them, resume with --not-trap ${shellWord(pattern)}`],
  ]);
  if (traps.length > TRAPS_SHOWN) rows.push(['', 'weft status --json lists more.']);
  return `Skipped as traps:\n${formatTable(rows, '  ')}`;
}

/** For this long, having no worker is not worth a note. */
const STARTING_MS = 2000;

function reasonForWaiting({ elapsedMs, workers, pagesPerSecond, holdUps, hosts }: Status): string | undefined {
  const isStarting = elapsedMs <= STARTING_MS && workers === 0;
  if (!isStarting && holdUps.length > 0) return holdUps[0];
  const [host] = hosts;
  const isStuck = pagesPerSecond === 0 && (host?.waitsFor === 'back-off' || host?.waitsFor === 'retry');
  return isStuck ? `${host.host}: ${host.detail}` : undefined;
}

export function progressLine(status: Status): string {
  const { fetched, queued, active, failed, pagesPerSecond, workers } = status;
  const counts = [
    `${formatCount(fetched)} done`,
    `${formatCount(queued + active)} queued`,
    `${formatCount(failed)} failed`,
  ];
  const note = reasonForWaiting(status);
  const rate = pagesPerSecond >= 10 ? formatCount(Math.round(pagesPerSecond)) : pagesPerSecond;
  return [...counts, ...recrawlProgress(status), `${rate} pages/s`, plural(workers, 'worker'), note]
    .filter(Boolean)
    .join(' · ');
}

const reasonRows = (reasons: Status['reasons']['failed']): string[][] =>
  Object.entries(reasons).map(([reason, count]) => ['', `${formatCount(count)} ${reason}`, meaningOf(reason)]);

function spillNote({ spilled, backlog }: Status): string[] {
  const notes = [
    spilled > 0 && `${formatCount(spilled)} spilled to files`,
    backlog > 0 && `${formatCount(backlog)} on hosts that have no queue yet`,
  ].filter(Boolean);
  return notes.length > 0 ? [notes.join(', ')] : [];
}

/** The counts, with what was skipped or failed by reason. */
export function countsTable(status: Status): string {
  const { fetched, bytes, answered4xx, cut, sitemaps, reasons } = status;
  const notes = [
    formatSize(bytes),
    answered4xx > 0 && `${formatCount(answered4xx)} answered 4xx`,
    status.unchanged > 0 && `${formatCount(status.unchanged)} unchanged`,
    status.rendered > 0 && `${formatCount(status.rendered)} rendered`,
    cut > 0 && `${formatCount(cut)} cut short`,
  ];
  const sitemapNotes = Object.entries(sitemaps).map(([outcome, count]) => `${formatCount(count)} ${outcome}`);
  const rows = [
    ['fetched', formatCount(fetched), notes.filter(Boolean).join(', ')],
    ...reasonRows(status.unreadable),
    ['left', formatCount(status.queued + status.active), ...spillNote(status)],
    ['failed', formatCount(status.failed)],
    ...reasonRows(reasons.failed),
    ['skipped', formatCount(status.skipped)],
    ...reasonRows(reasons.skipped),
    ...(sitemapNotes.length > 0 ? [['sitemaps', sitemapNotes.join(', ')]] : []),
    ...recrawlRows(status),
  ];
  return formatTable(rows, '  ');
}

/** What to add to the command, if pages look empty without a browser. */
export function browserAdvice({ needBrowser }: Status): string[] {
  const pages =
    needBrowser === 1 ? '1 page looks as if it needs' : `${formatCount(needBrowser)} pages look as if they need`;
  return needBrowser > 0 ? [`${pages} a browser. To render them, crawl with --render auto --fresh.`] : [];
}

function webhookLines({ webhook }: Status): string[] {
  return webhook ? [webhook.behind ?? `The webhook has taken ${plural(webhook.delivered, 'change')}.`] : [];
}

export const stateWords = ({ state, endedBy }: Status): string =>
  endedBy && endedBy !== 'complete' ? `${state} at its --${endedBy}` : state;

export function statusText(status: Status): string {
  const { name, state, workers, pagesPerSecond, elapsedMs, holdUps, hosts, hostsWaiting } = status;
  const activity = state === 'running' ? `, with ${plural(workers, 'worker')} at ${pagesPerSecond} pages/s` : '';
  const head = `${name} is ${stateWords(status)}${activity}. It has run for ${formatDuration(elapsedMs)}.\n`;
  const rows = hosts.map(({ host, queued, detail, until }) => {
    const waitMs = until ? Date.parse(until) - Date.now() : 0;
    const waits = `${detail}${waitMs >= 1000 ? `; next request in ${formatDuration(waitMs)}` : ''}`;
    return [host, formatCount(queued), state === 'running' && holdUps.length === 0 ? waits : ''];
  });
  const queues =
    rows.length > 0 ? `Longest queues, of ${plural(hostsWaiting, 'host')}:\n${formatTable(rows, '  ')}` : '';
  return (
    head +
    formatTable([...holdUps, ...webhookLines(status), ...browserAdvice(status)].map((sentence) => [sentence])) +
    countsTable(status) +
    trapsTable(status) +
    queues
  );
}
