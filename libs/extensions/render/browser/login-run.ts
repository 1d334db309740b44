// A login's steps in one tab. Playwright's errors repeat what was typed, so none of them leaves this file.
import type { CDPSession, Locator, Page } from 'playwright-core';
import { sleep, unlessAborted } from '../../../base/index.ts';
import type { LoginStep } from '../../../config/index.ts';
import { AGENT_NAME } from './agent-contract.ts';
import type { BrowserRequest, BrowserResponse } from './contract.ts';
import { readCookies, replaceCookies } from './cookies.ts';
import type { TabNetwork } from './interception.ts';
import type { LoginJob, LoginResult } from './login-contract.ts';
import { Traffic } from './traffic.ts';
import { readStorage } from './web-storage.ts';

const WATCH_MS = 50;
/** A step waits for the page's requests, as its scripts may not listen yet, but not for those that never end. */
const BEFORE_STEP = { quietMs: 100, atMostMs: 3000 } as const;
const GIVE_UP_QUIET_MS = 2000;
/** What cannot be clicked for this long may lie under a consent overlay. */
const COVERED_MS = 2000;

type Ending = 'done' | 'impossible' | 'timeout';

/** The crawl file's selectors are cheerio's, and Playwright has another name for this one. */
const forPlaywright = (selector: string): string =>
  selector.replace(/:contains\((["']?)(.*?)\1\)/g, (_, _quote, text) => `:has-text(${JSON.stringify(text)})`);

export class LoginRun implements TabNetwork {
  readonly traffic = new Traffic();
  private readonly job: LoginJob;
  private readonly page: Page;
  private readonly session: CDPSession;
  private readonly ending: AbortSignal;

  constructor(job: LoginJob, page: Page, session: CDPSession, broken: AbortSignal) {
    this.job = job;
    this.page = page;
    this.session = session;
    this.ending = AbortSignal.any([job.signal, broken]);
    // The deadlines are kept here, where they can allow for a host's delay.
    page.setDefaultTimeout(0);
  }

  navigate(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    return this.job.network.navigate(request);
  }

  answer(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    return this.job.network.answer(request);
  }

  async run(): Promise<LoginResult> {
    const { job, page, session } = this;
    await replaceCookies(session, job.cookies);
    const cookiesBefore = await readCookies(session);
    const failure = (step: number | undefined, ending: Ending): LoginResult => ({
      kind: 'failure',
      url: page.url(),
      step,
      isTimeout: ending === 'timeout',
    });
    const opening = await this.inTime(() => this.perform({ go: job.url }));
    if (opening !== 'done') return failure(undefined, opening);
    for (const [index, step] of job.steps.entries()) {
      await this.untilQuiet();
      const ending = await this.inTime(() => this.perform(step));
      if (ending !== 'done') return failure(index, ending);
    }
    let success: LoginResult | undefined;
    const ending = await this.inTime(async (deadline) => {
      await this.untilSuccess(deadline);
      const storage = await readStorage(page);
      success = { kind: 'success', url: page.url(), cookiesBefore, cookiesAfter: await readCookies(session), storage };
    });
    return success ?? failure(undefined, ending);
  }

  private get ownTimeMs(): number {
    return performance.now() - this.job.network.heldMs;
  }

  private async inTime(work: (deadline: AbortSignal) => Promise<void>): Promise<Ending> {
    const endsAt = this.ownTimeMs + this.job.timeoutMs;
    const timer = new AbortController();
    const watch = setInterval(() => this.ownTimeMs > endsAt && timer.abort(), WATCH_MS);
    const deadline = AbortSignal.any([this.ending, timer.signal]);
    const working = work(deadline).then(
      (): Ending => 'done',
      (): Ending => 'impossible',
    );
    const ending = await unlessAborted(deadline, working);
    clearInterval(watch);
    this.ending.throwIfAborted();
    return ending ?? 'timeout';
  }

  private async perform({ go, fill = {}, press, wait }: LoginStep): Promise<void> {
    if (go) await this.page.goto(go, { waitUntil: 'commit' });
    for (const [selector, value] of Object.entries(fill)) await this.fill(await this.find(selector), value);
    if (press?.toLowerCase() === 'enter') await this.page.keyboard.press('Enter');
    else if (press) await this.click(await this.find(press));
    if (wait) await this.find(wait);
  }

  private async find(selector: string): Promise<Locator> {
    const all = this.page.locator(`css=${forPlaywright(selector)}`);
    const found = all.filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  private async fill(box: Locator, value: string | boolean): Promise<void> {
    if (typeof value === 'boolean') return box.setChecked(value);
    const is = async (selector: string): Promise<boolean> => (await box.and(this.page.locator(selector)).count()) > 0;
    if (await is('select')) return void (await box.selectOption(value));
    const isPassword = await is('[type=password i]');
    const boxName = await box.getAttribute('name');
    this.job.network.noteTyping({ page: this.page.url(), text: value, isPassword, boxName });
    await box.fill(value);
  }

  private async click(target: Locator): Promise<void> {
    const hideOverlays = (): Promise<unknown> => this.page.evaluate(`${AGENT_NAME}.observe()`);
    await target.click({ trial: true, timeout: COVERED_MS }).catch(hideOverlays);
    await target.click();
  }

  private async untilQuiet(): Promise<void> {
    const endsAt = this.ownTimeMs + BEFORE_STEP.atMostMs;
    while (this.ownTimeMs < endsAt && !this.ending.aborted) {
      const { changes } = this.traffic;
      await sleep(BEFORE_STEP.quietMs);
      if (changes === this.traffic.changes && !this.traffic.isBusy) return;
    }
  }

  /** Rejects if the job gives up. */
  private async untilSuccess(deadline: AbortSignal): Promise<void> {
    const { job, traffic } = this;
    let lastChanges = -1;
    let busyAt = 0;
    while (!(await this.showsSuccess())) {
      deadline.throwIfAborted();
      if (traffic.isBusy || traffic.changes !== lastChanges) busyAt = performance.now();
      lastChanges = traffic.changes;
      if (job.givesUpAtRest && performance.now() - busyAt > GIVE_UP_QUIET_MS) throw new Error('it is at rest');
      await sleep(2 * WATCH_MS);
    }
    // A request in flight may still bring a cookie.
    await this.untilQuiet();
  }

  private async showsSuccess(): Promise<boolean> {
    const { job, page } = this;
    // It fails while the tab is between two pages.
    const html = await page.evaluate(`${AGENT_NAME}.snapshot(${job.maxLength}).html`).catch(() => undefined);
    return typeof html === 'string' && job.showsSuccess(page.url(), html);
  }
}
