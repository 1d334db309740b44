// npm run test:replay: real sites work once they are gone, in ReplayWeb.page, through `weft serve` and as a mirror.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect } from 'vitest';
import { Addresses } from '../../libs/export/replay/addresses.ts';
import { fingerprint } from '../../libs/model/index.ts';
import { canRun } from '../support/needs.ts';
import { failuresOf, openOfflineTab, startReplay } from '../support/offline-browser.ts';
import { test } from '../support/world.ts';
import { installGenerators, installViewer } from './packages.ts';
import { openReplayWebPage } from './replay-web-page.ts';
import { filesOf, sentenceOf, siteBuilders } from './scripted-sites.ts';

const PYTHON_MANUAL = '/usr/share/doc/python3.11/html';
/** One page in so many is opened. */
const PAGE_STEP = Number(process.env.PAGE_STEP ?? 1);

beforeAll(installGenerators, 600_000);
beforeAll(installViewer, 600_000);

/** Each exported Markdown file, by the URL in its front matter. */
async function markdownOf(world, name) {
  await world.ok(`export ${name} --format markdown --out ${name}-markdown`);
  const files = readdirSync(world.path(`${name}-markdown`), { recursive: true }).filter((file) => file.endsWith('.md'));
  const texts = files.map((file) => world.read(`${name}-markdown`, file));
  return Object.fromEntries(texts.map((text) => [/^url: "?([^"\n]+)/m.exec(text)[1], text]));
}

/** Opens each page, and then goes from the first through the tour. */
async function visit({ open, page }, pages, tour) {
  const expectShown = (topic) => page.getByText(sentenceOf(topic)).first().waitFor();
  for (const { url, topic } of [...pages, pages[0]]) {
    await open(url);
    await expectShown(topic);
  }
  for (const { click, shows } of tour) {
    await page.locator(click).first().click();
    await expectShown(shows);
  }
}

/** The URLs behind the failed requests of a replay. */
const originalsOf = (failures, replay) =>
  failures.map((url) => new Addresses(new URL(replay).host).original(url)?.url ?? url);

for (const [name, build] of Object.entries(siteBuilders)) {
  test(`${name} is read, and replays`, async ({ world }) => {
    mkdirSync(world.path('site'));
    const { routes, pages, alsoSays = [], tour } = await build(world.path('site'));
    const site = await world.site(routes);
    // Any request that is not for a loopback address ends here.
    const outside = await world.site({});
    world.env.all_proxy = outside.url;
    const expected = Object.entries(pages).map(([path, topic]) => ({ url: site.origin + path, topic }));

    for (const [crawl, flags] of Object.entries({ auto: 'auto', archive: 'always --assets' })) {
      const status = await world.crawl(`${site.url} --name ${crawl} --timeout 60s --render ${flags}`);
      expect.soft(status.failed).toBe(0);
      const markdown = await markdownOf(world, crawl);
      for (const words of alsoSays) expect.soft(markdown[site.url]).toContain(words);
      for (const { url, topic } of expected) expect.soft(markdown[url] ?? '', url).toContain(sentenceOf(topic));
    }
    expect(outside.log).toEqual([]);
    await site.close();

    await world.ok('export archive --format wacz --out site.wacz');
    const { openFromList, replayed } = await openReplayWebPage(world, ['site.wacz']);
    await visit({ open: (url) => openFromList('site.wacz', url), page: replayed }, expected, tour);

    const replay = await startReplay(world, 'archive');
    const tab = await openOfflineTab(world);
    const failures = failuresOf(tab);
    async function open(url) {
      await tab.goto('about:blank');
      await tab.goto(`${replay}latest/${url}`);
    }
    await visit({ open, page: tab.frameLocator('iframe') }, expected, tour);
    const served = site.paths().map((path) => site.origin + path);
    expect(originalsOf(failures, replay).filter((url) => served.includes(url))).toEqual([]);

    failures.length = 0;
    await world.ok('export archive --format mirror --out mirror');
    await tab.goto(pathToFileURL(world.path('mirror/index.html')).href, { waitUntil: 'commit' });
    await tab.getByText(sentenceOf('arrivals')).first().waitFor();
    // Swagger UI's operations open by script alone.
    if (name !== 'Swagger UI') await visit({ open: () => {}, page: tab }, expected.slice(0, 1), tour);
    expect(failures.filter((url) => url.startsWith('file:'))).toEqual([]);
  });
}

test.runIf(canRun(existsSync(PYTHON_MANUAL), "Debian's python3.11-doc is not installed"))(
  'the Python manual loads all that was captured, through weft serve and as a mirror',
  async ({ world }) => {
    const site = await world.site({ '*': filesOf(PYTHON_MANUAL) });
    await world.crawl(`${site.url} --name python --assets`);
    await site.close();
    const captured = (await world.pages()).filter(({ status }) => status === 200);
    const keys = new Set(captured.map(({ url }) => fingerprint(url)));
    const pages = captured
      .filter(({ contentType }) => contentType === 'text/html')
      .filter((_, n) => n % PAGE_STEP === 0);
    const tab = await openOfflineTab(world);
    const failures = failuresOf(tab);
    let requests = 0;
    tab.on('request', () => requests++);
    function expectNoneCaptured(way, failed) {
      console.log(`${way}: ${pages.length} pages, ${requests} requests. Failed:`, [...new Set(failed)]);
      expect(failed.filter((url) => keys.has(fingerprint(url)))).toEqual([]);
      requests = 0;
      failures.length = 0;
    }

    const replay = await startReplay(world, 'python');
    for (const { url, title } of pages) {
      await tab.goto(`${replay}latest/${url}`);
      await tab.waitForFunction((expected) => document.title === expected, title);
      await tab.frames()[1].waitForLoadState();
    }
    expectNoneCaptured('weft serve', originalsOf(failures, replay));

    await world.ok('export python --format mirror --out mirror');
    const root = pathToFileURL(world.path('mirror', `${site.host}_${site.port}`)).href;
    for (const { url, title } of pages) {
      await tab.goto(url.replace(site.origin, root).replace(/\/$/, '/index.html'));
      expect(await tab.title()).toBe(title);
    }
    expectNoneCaptured(
      'mirror',
      failures.map((url) => url.replace(root, site.origin)),
    );
  },
);
