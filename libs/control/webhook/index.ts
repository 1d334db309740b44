/** `--webhook`: a coordinator sends each change beside the crawl, which never waits for it. */
import type { Logger } from 'pino';
import { messageOf, onAbort, sleep } from '../../base/index.ts';
import type { Settings, Variables } from '../../config/index.ts';
import type { WebhookStatus } from '../../frontier/index.ts';
import { Versions } from '../../recrawl/index.ts';
import { type CrawlFolder, tryLock } from '../../storage/index.ts';
import { ChangeReader } from '../changes/index.ts';
import { sparingWarner } from '../crawl.ts';
import { targetOf, WebhookEndpoint } from './endpoint.ts';
import { Outbox } from './outbox.ts';
import { WebhookSender } from './sender.ts';
import { isOperatorsUrl, noteOperatorsUrl, progressFrom, readProgress, writeProgress } from './state.ts';

export { noteOperatorsUrl, readProgress, targetOf };

const LOCK_MS = 1000;

/** A webhook that is new to a crawl gets the changes from now on. */
export async function skipListedChanges(folder: CrawlFolder): Promise<void> {
  const versions = new Versions(folder);
  try {
    await writeProgress(folder, progressFrom(versions.lastCursor()));
  } finally {
    versions.close();
  }
}

export interface WebhookSetup {
  readonly folder: CrawlFolder;
  readonly settings: Settings & { readonly webhook: string };
  readonly variables: Variables;
  readonly log: Logger;
  /** Ends the sending at once. */
  readonly signal: AbortSignal;
  onStatus(status: WebhookStatus): Promise<void>;
}

/** Of several coordinators on one folder, one sends, and another takes over when it ends. */
export class WebhookService {
  private readonly setup: WebhookSetup;
  private readonly halt = new AbortController();
  private readonly lastCall = new AbortController();
  private readonly ended: Promise<void>;

  constructor(setup: WebhookSetup) {
    this.setup = setup;
    onAbort(setup.signal, () => this.halt.abort());
    this.ended = this.serve().catch((error: unknown) =>
      setup.log.error(`The webhook is not sent. ${messageOf(error)}`),
    );
  }

  /** With `sendsRest`, it first sends what is left, unless the receiver is away. Whatever is cut off comes again. */
  end({ sendsRest }: { readonly sendsRest: boolean }): Promise<void> {
    (sendsRest ? this.lastCall : this.halt).abort();
    return this.ended;
  }

  private async serve(): Promise<void> {
    const untilEnd = AbortSignal.any([this.halt.signal, this.lastCall.signal]);
    let release = await tryLock(this.setup.folder, 'webhook');
    while (!release && !untilEnd.aborted) {
      await sleep(LOCK_MS, untilEnd);
      release = await tryLock(this.setup.folder, 'webhook');
    }
    if (release) await this.send(untilEnd).finally(release);
  }

  private async send(untilEnd: AbortSignal): Promise<void> {
    const { folder, settings, variables, onStatus, log } = this.setup;
    const isOperators = await isOperatorsUrl(folder, settings.webhook);
    const endpoint = new WebhookEndpoint(settings, variables, isOperators);
    const reader = new ChangeReader(folder, settings);
    try {
      const outbox = new Outbox(reader.versions, await readProgress(folder));
      const sender = new WebhookSender(
        { reader, outbox, endpoint, onStatus, warn: sparingWarner(log) },
        this.halt.signal,
      );
      await sender.run(untilEnd);
      await sender.drain();
    } finally {
      reader.close();
      await endpoint.close();
    }
  }
}
