// What the sender keeps in the crawl's folder, beside the list of changes whose cursors it holds.
import { hash } from 'node:crypto';
import * as z from 'zod';
import { UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';

const PROGRESS_FILE = 'webhook.json';
const OPERATORS_FILE = 'webhook-url.sha256';

/** Every change up to `cursor` has been delivered, but for the `unsent` ones. */
const progressSchema = z.object({ cursor: z.number(), unsent: z.number().array(), delivered: z.number() });

export type WebhookProgress = z.output<typeof progressSchema>;

export const progressFrom = (cursor: number): WebhookProgress => ({ cursor, unsent: [], delivered: 0 });

/** With no file, as on a new machine, all is sent again. */
export async function readProgress(folder: CrawlFolder): Promise<WebhookProgress> {
  const text = await folder.text(PROGRESS_FILE);
  try {
    return text === undefined ? progressFrom(0) : progressSchema.parse(JSON.parse(text));
  } catch {
    throw new UserError(`${folder.pathOf(PROGRESS_FILE)} is damaged. Delete it to send every change again.`);
  }
}

export const writeProgress = (folder: CrawlFolder, progress: WebhookProgress): Promise<void> =>
  folder.put(PROGRESS_FILE, `${JSON.stringify(progress)}\n`);

/** Notes that this address came from whoever runs the machine, and not from a request to the console. */
export const noteOperatorsUrl = (folder: CrawlFolder, url: string): Promise<void> =>
  folder.put(OPERATORS_FILE, hash('sha256', url));

export const isOperatorsUrl = async (folder: CrawlFolder, url: string): Promise<boolean> =>
  (await folder.text(OPERATORS_FILE)) === hash('sha256', url);
