import { UserError, unlessAborted } from '../../../base/index.ts';
import type { Variables } from '../../../config/index.ts';
import { hostOf } from '../../../model/index.ts';
import { Chromium } from './chromium.ts';
import { RenderError } from './contract.ts';
import { Tab } from './tab.ts';

/** Chromium's memory grows with use, so tabs and browsers are replaced after so many pages. */
const PAGES_PER_TAB = 100;
const PAGES_PER_BROWSER = 1000;
/** A browser that nothing has used for this long is closed. */
const IDLE_MS = 60_000;
/** A tab that takes longer to clear is closed, and a browser that takes longer to open or close one is killed. */
const CLEAR_MS = 2000;
const BROWSER_ANSWERS_MS = 30_000;

export interface PoolOptions {
  readonly program: string;
  readonly variables: Variables;
  warn(message: string): void;
}

/** The tabs of a process, and the browsers that they are in. It starts a browser when the first tab is wanted. */
export class TabPool {
  private readonly maxOpen: number;
  private readonly options: PoolOptions;
  /** Each browser that is open, and how many of its tabs are taken. */
  private readonly taken = new Map<Chromium, number>();
  private idle: Tab[] = [];
  private current: Chromium | undefined;
  private launching: Promise<Chromium> | undefined;
  private pagesInCurrent = 0;
  private idleTimer: NodeJS.Timeout | undefined;
  /** Chromium has no sandbox as root. */
  private isSandboxed = process.getuid?.() !== 0;
  private hasLaunched = false;

  constructor(maxOpen: number, options: PoolOptions) {
    this.maxOpen = maxOpen;
    this.options = options;
  }

  /** A tab that changes hosts needs a new process, which doubles a page's cost. So hosts keep theirs while there is room. */
  async take(owner: string, url: string, wantsNew: boolean): Promise<Tab> {
    clearTimeout(this.idleTimer);
    const chromium = await this.browser();
    this.pagesInCurrent++;
    this.taken.set(chromium, (this.taken.get(chromium) ?? 0) + 1);
    const usable = this.idle.filter((tab) => !wantsNew && tab.owner === owner && !tab.broken.aborted);
    const isFull = this.idle.length + (this.taken.get(chromium) ?? 0) > this.maxOpen;
    const found = usable.find((tab) => hostOf(tab.lastUrl) === hostOf(url)) ?? (isFull ? usable[0] : undefined);
    const removed = found ?? (isFull ? this.idle[0] : undefined);
    this.idle = this.idle.filter((tab) => tab !== removed);
    if (found) return found;
    void removed?.close();
    const opening = unlessAborted(AbortSignal.timeout(BROWSER_ANSWERS_MS), Tab.open(chromium, owner));
    const tab = await opening.catch(() => undefined);
    if (tab) return tab;
    await chromium.close();
    await this.leave(chromium);
    throw new RenderError('browser-died', 'it opened no tab');
  }

  /** A tab whose page went wrong is never used again. */
  async giveBack(tab: Tab, wentWell: boolean): Promise<void> {
    const { chromium } = tab;
    const isCleared = wentWell && tab.pagesShown < PAGES_PER_TAB && (await endsWithin(CLEAR_MS, tab.clear()));
    if (isCleared && chromium === this.current) this.idle.push(tab);
    else if (!(await endsWithin(BROWSER_ANSWERS_MS, tab.close()))) await chromium.close();
    await this.leave(chromium);
  }

  async browser(): Promise<Chromium> {
    if (this.current?.isAlive && this.pagesInCurrent < PAGES_PER_BROWSER) return this.current;
    this.launching ??= this.replaceBrowser().finally(() => {
      this.launching = undefined;
    });
    return this.launching;
  }

  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    await this.launching?.catch(() => {});
    this.current = undefined;
    await Promise.all([...this.taken.keys()].map((chromium) => chromium.close()));
  }

  private async leave(chromium: Chromium): Promise<void> {
    const left = (this.taken.get(chromium) ?? 1) - 1;
    this.taken.set(chromium, left);
    if (left > 0) return;
    if (chromium !== this.current) return this.closeIfUnused(chromium);
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => void this.retire(), IDLE_MS).unref();
  }

  /** The present browser gets no more pages, and closes after its last. */
  private async retire(): Promise<void> {
    const old = this.current;
    this.current = undefined;
    this.idle = [];
    if (old) await this.closeIfUnused(old);
  }

  private async closeIfUnused(chromium: Chromium): Promise<void> {
    if (this.taken.get(chromium)) return;
    await chromium.close();
    this.taken.delete(chromium);
  }

  private async replaceBrowser(): Promise<Chromium> {
    if (this.current && !this.current.isAlive) this.options.warn('The browser died. Another takes its place.');
    await this.retire();
    const chromium = await this.launch();
    this.hasLaunched = true;
    this.current = chromium;
    this.pagesInCurrent = 0;
    this.taken.set(chromium, 0);
    return chromium;
  }

  /** Only the first start may give up the sandbox. A program that has run before is not at fault when it fails. */
  private async launch(): Promise<Chromium> {
    const { options, isSandboxed } = this;
    try {
      return await Chromium.launch({ ...options, isSandboxed });
    } catch (error) {
      if (this.hasLaunched && error instanceof UserError) throw new RenderError('browser-died', error.message);
      if (!isSandboxed) throw error;
    }
    const chromium = await Chromium.launch({ ...options, isSandboxed: false });
    this.isSandboxed = false;
    options.warn('The browser runs without its sandbox, which this machine does not allow. See docs/rendering.md.');
    return chromium;
  }
}

async function endsWithin(ms: number, work: Promise<void>): Promise<boolean> {
  const ending = work.then(
    () => true,
    () => false,
  );
  return (await unlessAborted(AbortSignal.timeout(ms), ending)) ?? false;
}
