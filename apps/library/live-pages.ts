import { sleep, UserError, unlessAborted } from '../../libs/base/index.ts';
import { KeyTable } from '../../libs/base/tables/index.ts';
import type { StartedCrawl } from '../../libs/control/coordinator/index.ts';
import type { PageRecord } from '../../libs/model/index.ts';
import { type CrawlFolder, followRecords, LogView, recordOf, throwIfDamaged } from '../../libs/storage/index.ts';

const POLL_MS = 100;
/** The end of a crawl waits no longer for a Redis that is away. */
const LAST_VIEW_MS = 5000;

/** A running crawl's pages, each once its lease has committed. */
export class LivePages {
  readonly folder: CrawlFolder;
  private readonly crawl: StartedCrawl['crawl'];
  private readonly ended = new AbortController();
  private lastView: Promise<LogView> | undefined;

  constructor({ crawl, folder }: StartedCrawl) {
    this.crawl = crawl;
    this.folder = folder;
  }

  /** Call it while Redis is still connected. A slow reader gets the rest from the view that is taken here. */
  async end(): Promise<void> {
    this.lastView = LogView.of(this.folder, this.askUnsettledInTime);
    this.ended.abort();
    await this.lastView.catch(() => {});
  }

  /** A URL comes again only with another status, or when a continuous crawl finds it changed. */
  async *pages(): AsyncGenerator<PageRecord> {
    const statuses = new KeyTable();
    for await (const line of followRecords(this.views())) {
      const key = BigInt(line.key);
      const status = BigInt(line.status ?? 0);
      if (line.outcome === 'skipped' || (statuses.get(key) === status && !line.change)) continue;
      statuses.set(key, status);
      yield recordOf(line);
    }
    throwIfDamaged(this.folder);
  }

  private async *views(): AsyncGenerator<LogView> {
    const { signal } = this.ended;
    while (!signal.aborted) {
      const view = await unlessAborted(signal, LogView.of(this.folder, this.askUnsettled));
      if (view) yield view;
      await sleep(POLL_MS, signal);
    }
    if (this.lastView) yield await this.lastView;
  }

  private readonly askUnsettled = (): Promise<string[]> => this.crawl.inspection.unsettledLeases();

  private readonly askUnsettledInTime = async (): Promise<string[]> => {
    const leases = await unlessAborted(AbortSignal.timeout(LAST_VIEW_MS), this.askUnsettled());
    if (leases) return leases;
    throw new UserError('Redis is away, so the last pages are not confirmed. Resume the crawl to get them.');
  };
}
