// The browser. Only a process that renders loads this, and with it Playwright.
import { randomUUID } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import { formatDuration, messageOf, sleep, UserError, unlessAborted } from '../../../base/index.ts';
import { RenderError, type Rendering, type RenderJob } from './contract.ts';
import type { LoginJob, LoginResult } from './login-contract.ts';
import type { Tab } from './tab.ts';
import { type PoolOptions, TabPool } from './tab-pool.ts';

/** The last part of a page's time is kept for reading it as it is. */
const READING_SHARE = 0.2;
const WATCH_MS = 100;
/** A browser's death is heard of a moment after its tabs'. */
const DEATH_NEWS_MS = 100;

/** Shows the page under a deadline that is kept out here, where no script can hold it up. */
async function showInTime(tab: Tab, job: RenderJob): Promise<Rendering> {
  const { timeoutMs, network, signal } = job;
  const startedAt = performance.now();
  const spentMs = (): number => performance.now() - startedAt - network.heldMs;
  const deadline = new AbortController();
  const watch = setInterval(() => {
    if (spentMs() < timeoutMs) return;
    deadline.abort(new RenderError('render-timeout', `its scripts held the browser for ${formatDuration(timeoutMs)}`));
  }, WATCH_MS);
  const ending = AbortSignal.any([signal, tab.broken, deadline.signal]);
  const isOutOfTime = (): boolean => ending.aborted || spentMs() > timeoutMs * (1 - READING_SHARE);
  try {
    const rendering = await unlessAborted(ending, tab.show(job, isOutOfTime));
    if (rendering) return rendering;
    throw ending.reason;
  } catch (error) {
    if (signal.aborted || error instanceof UserError) throw error;
    await sleep(DEATH_NEWS_MS);
    if (!tab.chromium.isAlive) throw new RenderError('browser-died', 'it ended with the page open');
    throw error instanceof RenderError ? error : new RenderError('tab-crashed', messageOf(error));
  } finally {
    clearInterval(watch);
  }
}

/** Renders so many pages at once, for all the crawls that a process serves. */
export class Renderer {
  private readonly pool: TabPool;
  private readonly limit: LimitFunction;

  constructor(tabs: number, options: PoolOptions) {
    this.pool = new TabPool(2 * tabs, options);
    this.limit = pLimit(tabs);
  }

  /** Starts the browser ahead of the first page. A UserError says why it cannot run. */
  async start(): Promise<void> {
    await this.pool.browser();
  }

  /** Rejects with a RenderError. A crash may be a neighbour's doing, so the page gets one more try, in a new tab. */
  render(job: RenderJob): Promise<Rendering> {
    return this.renderOnce(job, false).catch((error: unknown) => {
      if (error instanceof RenderError && error.reason !== 'render-timeout') return this.renderOnce(job, true);
      throw error;
    });
  }

  /** In a tab that nothing has used before, and that nothing uses after. */
  logIn(job: LoginJob): Promise<LoginResult> {
    return this.limit(async () => {
      const tab = await this.pool.take(randomUUID(), job.url, true);
      try {
        return await tab.logIn(job);
      } catch (error) {
        if (job.signal.aborted || error instanceof RenderError) throw error;
        throw new RenderError('tab-crashed', messageOf(error));
      } finally {
        await this.pool.giveBack(tab, false);
      }
    });
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  /** The tab is free again by the time that this settles, so the host's next page finds it. */
  private renderOnce(job: RenderJob, wantsNewTab: boolean): Promise<Rendering> {
    return this.limit(async () => {
      job.signal.throwIfAborted();
      const tab = await this.pool.take(job.owner, job.url, wantsNewTab);
      let rendering: Rendering | undefined;
      try {
        rendering = await showInTime(tab, job);
        return rendering;
      } finally {
        await this.pool.giveBack(tab, rendering !== undefined);
      }
    });
  }
}
