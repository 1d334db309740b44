// A site that is gone, in Chromium: from its WACZ in ReplayWeb.page, through `weft serve`, and as a mirror.
import { cpSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { deflateSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { installViewer } from '../browser/packages.ts';
import { openReplayWebPage } from '../browser/replay-web-page.ts';
import { fixtureOf } from '../compat/release.ts';
import { browserPath, startConsole } from '../support/console.ts';
import { canRun } from '../support/needs.ts';
import { failuresOf, openOfflineTab, startReplay } from '../support/offline-browser.ts';
import { redirect } from '../support/site.ts';
import { until } from '../support/until.ts';
import { World } from '../support/world.ts';

const GREEN = 'rgb(0, 128, 0)';
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><circle cx="15" cy="15" r="15"/></svg>';

/** Answers 304 to a crawl that has it already. */
const tagged =
  (type, body, more = {}) =>
  ({ headers }) => {
    const etag = `"${body.length}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    return { headers: { 'content-type': type, etag, 'access-control-allow-origin': '*', ...more }, body };
  };

const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);
const hasLoaded = (image) => until(() => image.evaluate((element) => element.naturalWidth === 30));

describe.runIf(canRun(browserPath, 'Chromium is not installed'))('a site that is gone', () => {
  const world = new World();
  let site;
  let cdn;
  /** Stands for the live web. The crawls never meet it, and the browser can reach it. */
  let live;
  let tab;
  afterAll(() => world.close());

  beforeAll(async () => {
    installViewer();
    live = await world.site({ '*': 'Live' });
    cdn = await world.site({
      '/site.css': tagged('text/css', '@import "more.css"; body { background: url(/dot.svg) no-repeat right }'),
      '/more.css': tagged('text/css', `h1 { color: ${GREEN} }`),
      '/dot.svg': tagged('image/svg+xml', PICTURE),
      '/late.svg': tagged('image/svg+xml', PICTURE),
      '/word.js': tagged('text/javascript', 'export default "ask"'),
      '/api': async ({ incoming }) => ({
        headers: { 'content-type': 'text/plain', 'access-control-allow-origin': '*' },
        body: `The answer to ${await text(incoming)}`,
      }),
    });
    site = await world.site({});
    const page = (title, body = '') =>
      `<!doctype html><title>${title}</title><link rel="stylesheet" href="${cdn.origin}/site.css"><h1>${title}</h1>${body}`;
    const links = ['/docs', `${site.origin}/news`, '/coded', '/private', '/app', '/frames'].map(
      (href) => `<a href="${href}" target="_blank">${href.split('/').at(-1)}</a>`,
    );
    site.routes = {
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/': tagged('text/html', page('Harbour', `<img src="${cdn.origin}/dot.svg">${links.join(' ')}`)),
      '/docs': redirect(`${site.origin}/docs/`, 301),
      '/docs/': tagged(
        'text/html; charset=shift_jis',
        Buffer.from(page('Docs', '<p>\x95\x5c</p><a href="..">up</a>'), 'latin1'),
      ),
      '/news': page('Old news'),
      '/frames': '<frameset cols="50%,50%"><frame src="menu"><frame name="main" src="news"></frameset>',
      '/menu': '<a href="coded" target="main">beside</a> <a href="/" target="_top">out</a>',
      '/coded': tagged('text/html', deflateSync(page('Deflated')), { 'content-encoding': 'deflate' }),
      '/app': `<!doctype html><title>App</title><div id="root"></div><script type="module">
        import word from '${cdn.origin}/word.js';
        const response = await fetch('${cdn.origin}/api', { method: 'POST', body: word + ' ' + location.origin });
        root.innerHTML = '<p>' + (await response.text()) + '</p><img src="${cdn.origin}/late.svg">';
        </script>`,
    };
    const flags = '--assets --allow-private 127.0.0.0/8';
    await world.crawl(`${site.url} --name plain ${flags}`);
    // An index tells two visits apart by their seconds.
    const second = Math.floor(Date.now() / 1000);
    await until(() => Math.floor(Date.now() / 1000) > second);
    site.routes['/news'] = page('Fresh news');
    expect(await world.crawl('--baseline plain --name later')).toMatchObject({ unchanged: 9 });
    await world.crawl(`${site.origin}/app --name app --render always --timeout 90s ${flags}`);
    await Promise.all([site.close(), cdn.close()]);
    tab = await openOfflineTab(world, [live]);
  }, 600_000);

  test('replays in ReplayWeb.page from a plain crawl, from one on a baseline, and from such a one of 0.1.0', async () => {
    for (const name of ['finished', 'refreshed']) {
      cpSync(fixtureOf('0.1.0', 'crawls', name), world.path('crawls', name), { recursive: true });
    }
    const archives = ['plain.wacz', 'later.wacz', 'refreshed.wacz'];
    await Promise.all(archives.map((file) => world.ok(`export ${file.split('.')[0]} --format wacz --out ${file}`)));
    const { openFromList, replayed } = await openReplayWebPage(world, archives);
    const heading = (name) => replayed.getByRole('heading', { name });
    for (const [archive, news] of [
      ['plain.wacz', 'Old news'],
      ['later.wacz', 'Fresh news'],
    ]) {
      for (const [path, title] of Object.entries({ '/coded': 'Deflated', '/news': news, '/': 'Harbour' })) {
        await openFromList(archive, site.origin + path);
        await until(async () => (await colourOf(heading(title))) === GREEN);
      }
      await hasLoaded(replayed.locator('img'));
      await replayed.getByRole('link', { name: 'docs' }).click();
      await replayed.getByText('表').waitFor();
    }
    const [heron] = await world.pages('refreshed --include /birds/heron');
    await openFromList('refreshed.wacz', heron.url);
    await replayed.getByText('The heron stands').waitFor();
  }, 600_000);

  test('is browsed through weft serve, at any of its times', async () => {
    const failures = failuresOf(tab);
    const replay = await startReplay(world, 'later');
    const page = tab.frameLocator('iframe');
    await tab.goto(replay);
    await until(async () => (await colourOf(page.getByRole('heading', { name: 'Harbour' }))) === GREEN);
    await hasLoaded(page.locator('img'));
    await page.getByRole('link', { name: 'docs' }).click();
    await page.getByText('表').waitFor();
    await tab.waitForURL(`${replay}latest/${site.origin}/docs/`);
    await page.getByRole('link', { name: 'up' }).click();
    await page.getByRole('link', { name: 'frames' }).click();
    await page.frameLocator('[name=main]').getByText('Fresh news').waitFor();
    await page.frameLocator('[src=menu]').getByText('beside').click();
    await page.frameLocator('[name=main]').getByText('Deflated').waitFor();
    await page.frameLocator('[src=menu]').getByText('out').click();
    await page.getByRole('link', { name: 'news' }).click();
    await page.getByText('Fresh news').waitFor();
    await tab.getByText('2 versions').click();
    await tab.getByRole('listitem').last().click();
    await page.getByText('Old news').waitFor();
    expect(failures).toEqual([]);

    const [{ fetchedAt }] = await world.pages('plain --include /news');
    await tab.goto(await startReplay(world, `later --at ${fetchedAt}`));
    await page.getByRole('link', { name: 'news' }).click();
    await page.getByText('Old news').waitFor();

    await tab.goto(replay);
    await page.getByText('Harbour').waitFor();
    await tab.getByRole('textbox').fill(`${site.host}:${site.port}/private`);
    await tab.keyboard.press('Enter');
    await page.getByText('robots.txt forbids it.').waitFor();
  });

  test("a rendered page gets its own requests' answers, from the console too", async () => {
    const api = await startConsole(world);
    const { domain } = await api.post('crawls/app/replay');
    const failures = failuresOf(tab);
    for (const replay of [await startReplay(world, 'app'), `http://${domain}:${new URL(api.url).port}/`]) {
      await tab.goto(replay);
      await tab.frameLocator('iframe').getByText(`The answer to ask ${site.origin}`).waitFor();
      await hasLoaded(tab.frameLocator('iframe').locator('img'));
    }
    expect(failures).toEqual([]);
  });

  test('no archived page reaches the live web', async () => {
    const replay = await startReplay(world, 'plain');
    async function openPage() {
      await tab.goto(replay);
      await tab.frameLocator('iframe').getByText('Harbour').waitFor();
      return tab.frames()[1];
    }
    // An empty frame has the browser's own functions, which lead nothing into the replay.
    const outcomes = await (await openPage()).evaluate(async (url) => {
      const bare = document.body.appendChild(document.createElement('iframe')).contentWindow;
      const ending = (source) =>
        new Promise((resolve, reject) => Object.assign(source, { onload: resolve, onopen: resolve, onerror: reject }));
      const tries = [
        () => bare.fetch(url, { mode: 'no-cors' }),
        () => ending(Object.assign(new bare.Image(), { src: url })),
        () => ending(new bare.WebSocket(url.replace('http', 'ws'))),
        () => ending(new bare.EventSource(url)),
        () => bare.navigator.serviceWorker.register('/'),
        () => bare.open(url).focus(),
        () => Object.assign(top.location, { href: url }),
      ];
      return (await Promise.allSettled(tries.map(async (attempt) => attempt()))).map(({ status }) => status);
    }, live.url);
    expect(outcomes).toEqual(Array(7).fill('rejected'));

    await (await openPage()).evaluate((url) => location.assign(url), live.url);
    await tab.frameLocator('iframe').getByText('never met this URL').waitFor();

    await (await openPage()).evaluate((url) => {
      Reflect.defineProperty(Event.prototype, 'cancelable', { value: false });
      location.assign(url);
    }, live.url);
    await tab.getByText('and was stopped').waitFor();

    const frame = await openPage();
    const refusal = tab.waitForEvent('console', (message) => /form data|Framing/.test(message.text()));
    await frame.evaluate((url) => {
      const form = document.body.appendChild(document.createElement('form'));
      Object.assign(form, { method: 'post', action: '/' });
      Reflect.defineProperty(Event.prototype, 'cancelable', { value: false });
      form.attributes.action.value = url;
      form.submit();
    }, live.url);
    await refusal;
    expect(live.log).toEqual([]);
    await tab.goto(live.url);
    expect(live.count('/')).toBe(1);
  });

  test('works from files as a mirror', async () => {
    await Promise.all(['later', 'app'].map((name) => world.ok(`export ${name} --format mirror --out ${name}`)));
    const failures = failuresOf(tab);
    const open = (name) => tab.goto(pathToFileURL(world.path(name, 'index.html')).href, { waitUntil: 'commit' });
    await open('later');
    await until(async () => (await colourOf(tab.getByRole('heading', { name: 'Harbour' }))) === GREEN);
    await hasLoaded(tab.locator('img'));
    const hrefOf = (name) => tab.getByRole('link', { name }).evaluate((link) => link.href);
    expect(await hrefOf('private')).toBe(`${site.origin}/private`);
    await tab.goto(await hrefOf('docs'));
    await tab.getByText('表').waitFor();
    await open('app');
    await tab.getByText('The answer to ask').waitFor();
    await hasLoaded(tab.locator('img'));
    expect(failures).toEqual([]);
  });
});
