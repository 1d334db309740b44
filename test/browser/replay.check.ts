// npm run test:replay: real scripted sites become Markdown, and their WACZ works in ReplayWeb.page once they are gone.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { beforeAll, expect } from 'vitest';
import { findBrowser } from '../../libs/extensions/render/browser/find.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';
import { installPackages, VIEWER_FILES } from './packages.ts';
import { filesOf, sentenceOf, siteBuilders } from './scripted-sites.ts';

const VIEWER_HOST = '127.0.0.1';

beforeAll(installPackages, 600_000);

/** Each exported Markdown file, by the URL in its front matter. */
async function markdownOf(world, name) {
  await world.ok(`export ${name} --format markdown --out ${name}-markdown`);
  const files = readdirSync(world.path(`${name}-markdown`), { recursive: true }).filter((file) => file.endsWith('.md'));
  const texts = files.map((file) => world.read(`${name}-markdown`, file));
  return Object.fromEntries(texts.map((text) => [/^url: "?([^"\n]+)/m.exec(text)[1], text]));
}

/** ReplayWeb.page asks for an archive's size, and then for ranges of it. */
const inRanges =
  (bytes) =>
  ({ headers }) => {
    const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '') ?? [];
    const body = bytes.subarray(Number(from ?? 0), to ? Number(to) + 1 : undefined);
    const range = from && { 'content-range': `bytes ${from}-${Number(from) + body.length - 1}/${bytes.length}` };
    const about = { 'content-type': 'application/zip', 'accept-ranges': 'bytes', 'content-length': body.length };
    return { status: from ? 206 : 200, headers: { ...about, ...range }, body };
  };

/** ReplayWeb.page with the archive open at its list of pages, in a browser that can reach nothing else. */
async function openViewer(world, archive) {
  const routes = { '/site.wacz': inRanges(readFileSync(archive)), '*': filesOf(VIEWER_FILES) };
  const viewer = await world.site(routes, { host: VIEWER_HOST });
  const browser = await chromium.launch({
    executablePath: findBrowser(undefined, process.env),
    args: [
      '--proxy-server=http://no-network.invalid',
      `--proxy-bypass-list=<-loopback>;${VIEWER_HOST}:${viewer.port}`,
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${VIEWER_HOST}`,
    ],
  });
  world.cleanups.push(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 1700, height: 1000 } });
  const openList = () => tab.goto(`${viewer.url}?source=${viewer.url}site.wacz#view=pages`);
  return { tab, openList, replayed: tab.frameLocator('wr-coll-replay iframe') };
}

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
    const { tab, openList, replayed } = await openViewer(world, world.path('site.wacz'));
    const expectShown = (topic) => replayed.getByText(sentenceOf(topic)).first().waitFor();
    async function openFromList(url) {
      await openList();
      const links = tab.locator('wr-page-entry a[href*="url="]');
      const leadsThere = async (link) => new URLSearchParams(await link.getAttribute('href')).get('url') === url;
      const link = await until(async () => {
        for (const each of await links.all()) if (await leadsThere(each)) return each;
      });
      await link.click();
    }
    for (const { url, topic } of expected) {
      await openFromList(url);
      await expectShown(topic);
    }
    await openFromList(site.url);
    await expectShown('arrivals');
    for (const { click, shows } of tour) {
      await replayed.locator(click).first().click();
      await expectShown(shows);
    }
  });
}
