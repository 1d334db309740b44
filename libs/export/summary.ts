// What an export wrote, and what it did not.
import { formatCount, plural } from '../base/index.ts';
import { UNREADABLE_REASONS, type UnreadableReason } from '../model/index.ts';
import { type ExportFormat, FORMATS, type FormatDefinition } from './formats.ts';
import type { LeftOutReason } from './job.ts';

type ReasonCounts<Reason extends string> = Partial<Record<Reason, number>>;

/** What a sync did to the folder's files. */
export interface SyncCounts {
  added: number;
  changed: number;
  removed: number;
  unchanged: number;
  /** Their pages are gone, but someone has edited them. */
  kept: number;
}

export interface ExportSummary {
  /** Of the format's unit: records, rows, chunks or files. */
  count: number;
  /** URLs of which nothing was written. */
  leftOut: ReasonCounts<LeftOutReason>;
  /** URLs that were written without their text, or with only a part of it. */
  incomplete: ReasonCounts<UnreadableReason>;
  /** With `since`: what to give next time, to get what this export lacks. */
  cursor?: number;
  /** With `at`: versions from before this later time have been dropped, so pages may be missing. */
  historyWholeSince?: string;
  synced?: SyncCounts;
  /** The stream closed before the end, so the counts are of a part. */
  hasReaderLeft?: true;
}

const MEANINGS: Readonly<Record<LeftOutReason, string>> = {
  ...UNREADABLE_REASONS,
  skipped: 'The crawl did not fetch it. jsonl and csv list it under --skipped.',
  unchanged: 'It has no new version after --since.',
  status: 'It does not pass --status.',
  type: 'It does not pass --type.',
  host: 'It does not pass --host.',
  reason: 'It does not pass --reason.',
  include: 'It matches no --include.',
  exclude: 'It matches an --exclude.',
  'not-indexable': 'It is not a successful page of the crawl, or says noindex.',
  copy: '--unique keeps one of each group.',
  'index-copy': 'A folder and its index.html have the same text, and give one file.',
  'no-response': 'No response is stored.',
  redirect: 'It answered 3xx. --status asks for such pages.',
  'http-error': 'It answered with an error. --status asks for such pages.',
  post: 'It answers a POST, which no link leads to.',
  'other-type': 'Its media type has nothing that this format takes.',
  'no-rows': 'It has no item of the field that --rows names.',
  'in-the-way': 'Its file was edited, or its name is taken. --overwrite replaces such a file.',
  empty: 'It has no text.',
};

function reasonLines(label: string, counts: ReasonCounts<LeftOutReason>): string[] {
  return Object.entries(counts)
    .sort((a, b) => b[1] - a[1])
    .map(([reason, count]) => `${label} ${formatCount(count)} (${reason}): ${MEANINGS[reason as LeftOutReason]}`);
}

function syncLines({ added, changed, removed, unchanged, kept }: SyncCounts, path?: string): string[] {
  const counts = Object.entries({ added, changed, removed, unchanged }).map(
    ([word, count]) => `${formatCount(count)} ${word}`,
  );
  const keptLine = `Kept ${plural(kept, 'file')} of pages that are gone, since they were edited.`;
  return [`Synced ${path ?? 'the folder'}: ${counts.join(', ')}.`, ...(kept > 0 ? [keptLine] : [])];
}

/** A sentence on what was written, and then one for each reason. */
export function describeExport(summary: ExportSummary, format: string, path?: string): string[] {
  const { count, leftOut, incomplete, synced, cursor, historyWholeSince } = summary;
  const { unit = 'record' }: FormatDefinition = FORMATS[format as ExportFormat];
  return [
    ...(synced ? syncLines(synced, path) : [`Exported ${plural(count, unit)}${path ? ` to ${path}` : ''}.`]),
    ...reasonLines('Left out', leftOut),
    ...reasonLines('Text is missing from', incomplete),
    ...(historyWholeSince
      ? [`Pages may be missing, since only the versions from ${historyWholeSince} on are all kept.`]
      : []),
    ...(cursor === undefined ? [] : [`For what changes next, give --since ${cursor}.`]),
  ];
}
