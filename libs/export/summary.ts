// What an export wrote, and what it did not.
import { formatCount, plural } from '../base/index.ts';
import { UNREADABLE_REASONS, type UnreadableReason } from '../model/index.ts';
import { type ExportFormat, FORMATS, type FormatDefinition } from './formats.ts';
import type { LeftOutReason } from './job.ts';

type ReasonCounts<Reason extends string> = Partial<Record<Reason, number>>;

export interface ExportSummary {
  /** Of the format's unit: records, rows, chunks or files. */
  count: number;
  /** URLs of which nothing was written. */
  leftOut: ReasonCounts<LeftOutReason>;
  /** URLs that were written without their text, or with only a part of it. */
  incomplete: ReasonCounts<UnreadableReason>;
  /** The stream closed before the end, so the counts are of a part. */
  hasReaderLeft?: true;
}

const MEANINGS: Readonly<Record<LeftOutReason, string>> = {
  ...UNREADABLE_REASONS,
  skipped: 'The crawl did not fetch it. jsonl and csv list it under --skipped.',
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
  'other-type': 'Its media type has nothing that this format takes.',
  'no-rows': 'It has no item of the field that --rows names.',
  empty: 'It has no text.',
};

function reasonLines(label: string, counts: ReasonCounts<LeftOutReason>): string[] {
  return Object.entries(counts)
    .sort((a, b) => b[1] - a[1])
    .map(([reason, count]) => `${label} ${formatCount(count)} (${reason}): ${MEANINGS[reason as LeftOutReason]}`);
}

/** A sentence on what was written, and then one for each reason. */
export function describeExport({ count, leftOut, incomplete }: ExportSummary, format: string, path?: string): string[] {
  const { unit = 'record' }: FormatDefinition = FORMATS[format as ExportFormat];
  return [
    `Exported ${plural(count, unit)}${path ? ` to ${path}` : ''}.`,
    ...reasonLines('Left out', leftOut),
    ...reasonLines('Text is missing from', incomplete),
  ];
}
