// A coordinator's part in --webhook. The sender's code loads only for a crawl that has one.
import type { Logger } from 'pino';
import { type CrawlOptions, settingsOf, type Variables } from '../../config/index.ts';
import { noteWebhookStatus } from '../../frontier/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import type { WebhookService } from '../webhook/index.ts';

const loadWebhook = () => import('../webhook/index.ts');

/** Refuses options whose webhook this process could not send. */
export async function checkWebhook(options: CrawlOptions, variables: Variables): Promise<void> {
  const { webhook } = settingsOf(options);
  if (webhook) (await loadWebhook()).targetOf(webhook, variables);
}

interface WebhookChange {
  readonly stored: CrawlOptions | undefined;
  readonly options: CrawlOptions;
  /** This start names the webhook, and is no request to the console. */
  readonly isOperators: boolean;
}

/** Call it before the options are stored. */
export async function prepareWebhook(
  folder: CrawlFolder,
  { stored, options, isOperators }: WebhookChange,
): Promise<void> {
  const { webhook } = settingsOf(options);
  if (!webhook) return;
  const { noteOperatorsUrl, readProgress, skipListedChanges } = await loadWebhook();
  if (isOperators) await noteOperatorsUrl(folder, webhook);
  await (settingsOf(stored ?? {}).webhook ? readProgress(folder) : skipListedChanges(folder));
}

export async function startWebhook(
  { crawl, folder, options }: { crawl: CrawlHandle; folder: CrawlFolder; options: CrawlOptions },
  { variables, log }: { variables: Variables; log: Logger },
  signal: AbortSignal,
): Promise<WebhookService | undefined> {
  const { webhook, ...others } = settingsOf(options);
  if (!webhook) return undefined;
  const { WebhookService } = await loadWebhook();
  const settings = { ...others, webhook };
  return new WebhookService({
    folder,
    settings,
    variables,
    log,
    signal,
    onStatus: (status) => noteWebhookStatus(crawl.partitions, status),
  });
}
