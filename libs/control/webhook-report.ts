import { formatDuration, plural } from '../base/index.ts';
import type { Snapshot, WebhookStatus } from '../frontier/index.ts';

/** A change that has waited this long is late, though nothing has failed. */
const LATE_MS = 60_000;

export interface WebhookReport extends WebhookStatus {
  /** Sentences on why deliveries are behind, if they are. */
  readonly behind: string | null;
}

export function webhookReportOf({ webhook, state, now }: Snapshot): WebhookReport {
  const status = webhook ?? { delivered: 0, waiting: 0, oldestAt: null, trouble: null };
  const { waiting, oldestAt, trouble } = status;
  const waitedMs = oldestAt ? Math.max(0, now - Date.parse(oldestAt)) : 0;
  const isHalted = state !== 'running' && state !== 'paused';
  if (waiting === 0 || !(trouble || isHalted || waitedMs > LATE_MS)) return { ...status, behind: null };
  const sentences = [
    `The webhook is behind by ${plural(waiting, 'change')}, the oldest found ${formatDuration(waitedMs)} ago.`,
    trouble,
    isHalted && 'Sending goes on when the crawl is started again.',
  ];
  return { ...status, behind: sentences.filter(Boolean).join(' ') };
}
