import { readFileSync } from 'node:fs';
import type { BrowserContext, CDPSession } from 'playwright-core';
import * as z from 'zod';
import { sleep } from '../../../base/index.ts';
import { originOf } from '../../../model/index.ts';
import { AGENT_NAME, type Agent, type PageState, type Snapshot } from './agent-contract.ts';
import type { Chromium } from './chromium.ts';
import { RenderError, type RenderedPage, type Rendering, type RenderJob, type ScriptRedirect } from './contract.ts';
import { readCookies, replaceCookies } from './cookies.ts';
import { intercept, type TabNetwork } from './interception.ts';
import type { LoginJob, LoginResult } from './login-contract.ts';
import { LoginRun } from './login-run.ts';
import { PageLoad } from './page-load.ts';
import { settle } from './settle.ts';
import { StorageWriter } from './web-storage.ts';

const VIEWPORT = { width: 1280, height: 900 } as const;
const MAX_SCREENSHOT_HEIGHT = 10_000;
const BETWEEN_DOCUMENTS_MS = 20;

const agentScript = readFileSync(new URL('../in-page/main.js', import.meta.url), 'utf8');

/** A page's scripts can reach the agent, so what it hands over is checked. */
const snapshotShape = z.object({ html: z.string(), isCut: z.boolean(), opened: z.array(z.string()) });

/** Whether a page can take an emptied one's place. A route might be taken for a move within that document. */
const mayFollow = (url: string, lastUrl: string): boolean => originOf(url) === originOf(lastUrl) && !url.includes('#');

/** A tab with cookies, storage and a process of its own, which shows one page after another. */
export class Tab {
  readonly chromium: Chromium;
  readonly owner: string;
  /** Fires with a RenderError when the tab or its browser is gone. */
  readonly broken: AbortSignal;
  pagesShown = 0;
  /** Chromium keeps a process for as long as its tab stays on one site. */
  lastUrl = '';
  private readonly context: BrowserContext;
  private readonly session: CDPSession;
  private readonly storage: StorageWriter;
  private load: TabNetwork | undefined;
  private userAgent = '';
  private hasCookies = false;
  /** The last page made no request that is still open. */
  private endedIdle = false;
  private isBlank = true;

  private constructor(chromium: Chromium, owner: string, context: BrowserContext, session: CDPSession) {
    this.chromium = chromium;
    this.owner = owner;
    this.context = context;
    this.session = session;
    this.storage = new StorageWriter(session);
    const controller = new AbortController();
    this.broken = controller.signal;
    const [page] = context.pages();
    page?.on('crash', () => controller.abort(new RenderError('tab-crashed', 'it ran out of memory, or was killed')));
    page?.on('close', () => controller.abort(new RenderError('tab-crashed', 'it closed its tab')));
  }

  static async open(chromium: Chromium, owner: string): Promise<Tab> {
    const options = { viewport: VIEWPORT, serviceWorkers: 'block', acceptDownloads: false } as const;
    const context = await chromium.browser.newContext(options);
    // Playwright answers every dialog with no, as nothing listens for them.
    const page = await context.newPage();
    context.on('page', (popUp) => void popUp.close().catch(() => {}));
    await page.addInitScript(agentScript);
    const tab = new Tab(chromium, owner, context, await context.newCDPSession(page));
    await intercept(tab.session, () => tab.load);
    return tab;
  }

  /** It keeps no deadline: a page that hangs also hangs this call, until the tab is closed. */
  async show(job: RenderJob, isOutOfTime: () => boolean): Promise<Rendering> {
    const { session } = this;
    const { url, userAgent, cookies } = job;
    if (!this.isBlank && !mayFollow(url, this.lastUrl)) await this.showBlank();
    this.isBlank = false;
    this.pagesShown++;
    this.lastUrl = url;
    if (userAgent !== this.userAgent) await session.send('Emulation.setUserAgentOverride', { userAgent });
    this.userAgent = userAgent;
    if (this.hasCookies || cookies.length > 0) await replaceCookies(session, cookies);
    const cookiesBefore = cookies.length > 0 ? await readCookies(session) : [];
    await this.storage.use(job.storage);
    const load = new PageLoad(job);
    this.load = load;
    const { errorText } = await session.send('Page.navigate', { url });
    if (errorText && !load.leftFor) throw new RenderError('tab-crashed', `the browser does not show it: ${errorText}`);
    const result = await this.read(load, isOutOfTime);
    this.load = undefined;
    this.endedIdle = load.traffic.isIdle && !load.leftFor;
    const cookiesAfter = await readCookies(session);
    this.hasCookies = cookiesAfter.length > 0;
    return { ...result, cookiesBefore, cookiesAfter };
  }

  /** The tab is of no use afterwards. */
  async logIn(job: LoginJob): Promise<LoginResult> {
    const [page] = this.context.pages();
    if (!page) throw new RenderError('tab-crashed', 'it closed its tab');
    await this.session.send('Emulation.setUserAgentOverride', { userAgent: job.userAgent });
    await this.storage.use(job.storage);
    const run = new LoginRun(job, page, this.session, this.broken);
    this.load = run;
    return run.run();
  }

  /**
   * Ends the page's scripts, so that nothing that it does is taken for the next page's doing. A blank page always does
   * that, but adds a third to a light page's CPU time, so one that is at rest is only emptied.
   */
  async clear(): Promise<void> {
    const hasWorkers = this.context.pages().some((page) => page.workers().length > 0);
    const isEmptied = this.endedIdle && !hasWorkers && (await this.ask('leave'));
    if (!isEmptied) await this.showBlank();
  }

  async close(): Promise<void> {
    this.load = undefined;
    await this.context.close().catch(() => {});
  }

  private async showBlank(): Promise<void> {
    await this.session.send('Page.navigate', { url: 'about:blank' });
    await this.session.send('Runtime.evaluate', { expression: 'name = ""' });
    this.isBlank = true;
  }

  private async read(load: PageLoad, isOutOfTime: () => boolean): Promise<RenderedPage | ScriptRedirect> {
    const { waitFor, maxLength, takesScreenshot } = load.job;
    const observe = (): Promise<PageState | undefined> => this.ask('observe', waitFor);
    const askForMore = (): Promise<void> => this.ask('askForMore');
    const announceLinks = (): Promise<void> => this.ask('announceLinks');
    const { state, isUnfinished, redirect } = await settle({ observe, askForMore, announceLinks, isOutOfTime }, load);
    if (redirect) return { kind: 'redirect', location: redirect };
    const snapshot: Snapshot | undefined = snapshotShape.safeParse(await this.ask('snapshot', maxLength)).data;
    if (!snapshot) throw new RenderError('render-timeout', 'it has no document that can be read');
    return {
      ...snapshot,
      kind: 'page',
      opened: load.leftFor ? [...snapshot.opened, load.leftFor] : snapshot.opened,
      looksEmpty: state?.looksEmpty ?? true,
      isUnfinished,
      screenshot: takesScreenshot ? await this.takeScreenshot() : undefined,
    };
  }

  /** Undefined if the document went away meanwhile, as in a reload. */
  private async ask<Name extends keyof Agent>(
    name: Name,
    ...args: Parameters<Agent[Name]>
  ): Promise<Awaited<ReturnType<Agent[Name]>> | undefined> {
    const expression = `${AGENT_NAME}.${name}(...${JSON.stringify(args)})`;
    const reply = await this.session
      .send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })
      .catch(() => undefined);
    if (reply && !reply.exceptionDetails) return reply.result.value;
    this.broken.throwIfAborted();
    await sleep(BETWEEN_DOCUMENTS_MS);
    return undefined;
  }

  private async takeScreenshot(): Promise<Buffer> {
    await this.session.send('Runtime.evaluate', { expression: 'scrollTo({ top: 0, behavior: "instant" })' });
    const { cssContentSize } = await this.session.send('Page.getLayoutMetrics');
    const height = Math.min(Math.max(cssContentSize.height, VIEWPORT.height), MAX_SCREENSHOT_HEIGHT);
    const clip = { x: 0, y: 0, width: VIEWPORT.width, height, scale: 1 };
    const { data } = await this.session.send('Page.captureScreenshot', { clip, captureBeyondViewport: true });
    return Buffer.from(data, 'base64');
  }
}
