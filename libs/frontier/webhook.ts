import type { Partitions } from './partitions.ts';

export interface WebhookStatus {
  readonly delivered: number;
  /** Changes that the receiver has not taken yet. */
  readonly waiting: number;
  /** When the oldest of those was found. */
  readonly oldestAt: string | null;
  /** A sentence on the last failure, while a change that failed still waits. */
  readonly trouble: string | null;
}

export async function noteWebhookStatus({ home }: Partitions, status: WebhookStatus): Promise<void> {
  await home.run('webhook', { status: JSON.stringify(status) });
}
