import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { messageOf, UserError, unlessAborted } from '../../../base/index.ts';
import type { Variables } from '../../../config/index.ts';
import { type Janitor, startJanitor } from './janitor.ts';

const LAUNCH_MS = 60_000;
const CLOSE_MS = 3000;
const MAX_HEAP_MB = 512;

const FLAGS = [
  // What is not paused and answered, such as a WebSocket, goes to a proxy whose name never resolves.
  '--proxy-server=http://no-network.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  // All of a tab's frames share its process, and so its interception.
  '--disable-site-isolation-trials',
  `--js-flags=--max-old-space-size=${MAX_HEAP_MB}`,
  '--disable-gpu',
  // A new frame for each document adds a third to a page's CPU time. This list replaces Playwright's, which has the rest.
  '--enable-features=RenderDocument:level/crashed-frame,CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies',
];

/** The browser gets no other variable, so it never holds a secret of the crawl's. */
const PASSED_VARIABLES = /^(PATH|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX)$/;

export interface LaunchOptions {
  readonly program: string;
  readonly variables: Variables;
  readonly isSandboxed: boolean;
}

async function launchIn({ folder }: Janitor, { program, variables, isSandboxed }: LaunchOptions): Promise<Browser> {
  const passed = Object.entries(variables).filter(([name]) => PASSED_VARIABLES.test(name));
  const context = await chromium.launchPersistentContext(join(folder, 'profile'), {
    executablePath: program,
    args: FLAGS,
    chromiumSandbox: isSandboxed,
    artifactsDir: join(folder, 'artifacts'),
    env: { ...Object.fromEntries(passed), HOME: folder, TMPDIR: folder },
    timeout: LAUNCH_MS,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  const browser = context.browser();
  if (!browser) throw new Error('it is not Chromium');
  return browser;
}

async function pidOf(browser: Browser): Promise<number | undefined> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  return processInfo.find(({ type }) => type === 'browser')?.id;
}

/** One Chromium, with no network, that leaves no process and no file behind. */
export class Chromium {
  readonly browser: Browser;
  private readonly janitor: Janitor;
  private closing: Promise<void> | undefined;

  private constructor(browser: Browser, janitor: Janitor) {
    this.browser = browser;
    this.janitor = janitor;
    browser.on('disconnected', () => void this.close());
  }

  static async launch(options: LaunchOptions): Promise<Chromium> {
    let janitor: Janitor | undefined;
    try {
      janitor = await startJanitor(tmpdir());
      const browser = await launchIn(janitor, options);
      const pid = await pidOf(browser);
      if (pid) janitor.watch(pid);
      return new Chromium(browser, janitor);
    } catch (error) {
      await janitor?.cleanUp(false);
      const cause = messageOf(error).replace(/^browserType\.\w+: |\n.*/gs, '');
      throw new UserError(`The browser ${options.program} does not start (${cause}). Run it by itself to see why.`);
    }
  }

  get isAlive(): boolean {
    return !this.closing && this.browser.isConnected();
  }

  /** One that does not close when asked is killed. */
  close(): Promise<void> {
    this.closing ??= unlessAborted(AbortSignal.timeout(CLOSE_MS), this.browser.close())
      .catch(() => {})
      .then(() => this.janitor.cleanUp(!this.browser.isConnected()));
    return this.closing;
  }
}
