import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { browserPath } from './console.ts';
import { canRun } from './needs.ts';

export const hasBrowser = canRun(Boolean(browserPath), 'There is no chromium on PATH, and CHROME_BIN names none');

/** For a test that goes through many views, each of which is slow on a busy machine. */
export const TOUR = { timeout: 400_000 };

/** Starts Chromium for the tests of a `describe`, and gives how to open a console in it. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: browserPath, args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  /** `faults` gathers script errors, breaches of the content policy and requests to any other origin. */
  return async function open(world, url, options = {}) {
    const page = await browser.newPage(options);
    world.cleanups.push(() => page.close());
    // The console reads whole crawls at a low priority, which a busy machine serves last.
    page.setDefaultTimeout(TOUR.timeout / 2);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on(
      'request',
      (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()),
    );
    await page.goto(url);
    const named = (role) => (name) => page.getByRole(role, { name, exact: true });
    const button = named('button');
    return {
      page,
      faults,
      button,
      link: named('link'),
      box: named('textbox'),
      card: named('region'),
      sees: (text) => page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor(),
      visit: (hash) => page.goto(new URL(hash, url).href),
      async download(label) {
        const [download] = await Promise.all([page.waitForEvent('download'), button(label).click()]);
        return download;
      },
    };
  };
}

export const textOf = async (download) => readFileSync(await download.path(), 'utf8');
