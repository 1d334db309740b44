// node crawlee-playwright.mjs FOLDER SEEDS_FILE [stock], where Crawlee and Playwright are installed in FOLDER.
// With `stock` it keeps Crawlee's own defaults, as a new user would.
import { createWriteStream, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { which } from '../../../scripts/setup/shell.mjs';

/** As many as Weft's `--tabs`. The pool otherwise starts at one page, and never grows while its one core is busy. */
const PAGES_AT_ONCE = 4;

const [folder, seedsFile, stock] = process.argv.slice(2);
const require = createRequire(join(folder, 'package.json'));
const { Configuration, log, PlaywrightCrawler } = require('@crawlee/playwright');
const executablePath = which('chromium-headless-shell') ?? which('chromium');
if (!executablePath) throw new Error('Neither chromium-headless-shell nor chromium is on PATH.');
const titles = createWriteStream('titles.jsonl');

log.setLevel(log.LEVELS.WARNING);
const tuning = {
  minConcurrency: PAGES_AT_ONCE,
  maxConcurrency: PAGES_AT_ONCE,
  useSessionPool: false,
  persistCookiesPerSession: false,
  browserPoolOptions: { useFingerprints: false },
};
const options = {
  respectRobotsTxtFile: true,
  ...(stock ? {} : tuning),
  launchContext: {
    launcher: require('playwright').chromium,
    launchOptions: { executablePath, args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*'] },
  },
  async requestHandler({ request, page, enqueueLinks }) {
    await page.waitForSelector('article', { state: 'attached' });
    titles.write(`${JSON.stringify({ url: request.url, title: await page.title() })}\n`);
    await enqueueLinks();
  },
};
const crawler = new PlaywrightCrawler(options, new Configuration({ persistStorage: false, memoryMbytes: 4096 }));
await crawler.run(readFileSync(seedsFile, 'utf8').trim().split('\n'));
titles.end();
