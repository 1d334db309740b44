import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { isFinished, startConsole } from '../support/console.ts';
import { hasBrowser, useBrowser } from '../support/console-page.ts';
import { links } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const MARKUP = '<img src=x onerror="window.ran = true"><script>window.ran = true</script>';
const escaped = MARKUP.replaceAll('<', '&lt;');

describe.skipIf(!hasBrowser)('the console in Chromium', () => {
  const open = useBrowser();

  test('starts, watches, steers, explores and exports a crawl', async ({ world }) => {
    // A chain of pages that goes on until the test ends it.
    let last = Infinity;
    const site = await world.site({
      '/': `<title>${escaped}</title><p>A heron waits. ${escaped}</p>${MARKUP}<a href="/1">on</a><a href="/gone">x</a>`,
      '/gone': { status: 404 },
      '*': ({ path }) => links('/', `/${Math.min(last, Number(path.slice(1)) + 1)}`).replace('links', `Page ${path}`),
    });
    const api = await startConsole(world, ['--allow-private', site.host]);
    const { page, faults, button, link, box } = await open(world, api.url);
    const fetched = async () => Number(await page.locator('[data-tile=Fetched] strong').textContent());
    const isIn = (state) => page.locator('.heading .state', { hasText: state }).waitFor();

    await page.getByText('No crawls yet').waitFor();
    await link('Start a crawl').click();
    await box('Seeds').fill(site.url);
    await box('Name').fill('chain');
    await box('Max depth').fill('100000');
    await box('Delay').fill('soon');
    await button('Start crawl').click();
    await page
      .locator('.field', { has: box('Delay') })
      .getByText('"soon" is not a duration')
      .waitFor();
    await page.locator('[name=delay][aria-invalid=true]:focus').waitFor();
    await box('Delay').fill('100ms');
    await page.keyboard.press('Enter');

    await isIn('running');
    const seen = await until(fetched);
    await until(async () => (await fetched()) > seen);
    await page.getByRole('region', { name: 'Latest pages' }).getByText('Page /').first().waitFor();
    await page.getByRole('cell', { name: 'worker', exact: true }).waitFor();
    await until(async () => (await page.locator('.chart canvas').count()) === 3);
    await button('Pause').click();
    await isIn('paused');
    const paused = await api.status('chain', ({ state, active }) => state === 'paused' && active === 0);
    await until(async () => (await fetched()) === paused.fetched);
    await link('Hosts').click();
    await button(`Block ${site.host}`).waitFor();
    await link('Overview').click();
    last = paused.fetched + 2;
    await button('Resume').click();
    await isIn('finished');
    await api.status('chain', isFinished);

    await link('Search').click();
    await page.getByRole('searchbox').fill('heron');
    await page.keyboard.press('Enter');
    expect(await page.locator('.hits mark').textContent()).toBe('heron');
    expect(await page.locator('.hits .title').textContent()).toBe(MARKUP);
    await page.locator('.hits a').click();
    expect(await page.getByRole('region', { name: 'Record' }).getByRole('heading').textContent()).toBe(MARKUP);
    expect(await page.locator('.prose').textContent()).toContain(`A heron waits. ${MARKUP}`);
    await link('Headers').click();
    await page.getByText('content-type').waitFor();
    await link('Links out (2)').click();
    await link(`${site.origin}/gone`).waitFor();

    await link('Export').click();
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
    expect(download.suggestedFilename()).toBe('chain.jsonl');
    await page.getByText(/^Exported \d+ records\.$/).waitFor();
    const urls = jsonLines(readFileSync(await download.path(), 'utf8')).map(({ url }) => url.slice(site.origin.length));
    expect(urls.sort()).toEqual(site.paths());

    await page.setViewportSize({ width: 360, height: 700 });
    const views = {
      Overview: 'Latest pages',
      'Failed and skipped': 'Nothing has failed',
      'Seeds and settings': 'Pace and limits',
      'Top pages': MARKUP,
      Duplicates: 'Groups of duplicates',
      'Broken links': `${site.origin}/gone`,
      'Link graph': 'sized by their pages',
    };
    for (const [view, text] of Object.entries(views)) {
      await link(view).click();
      await page.getByRole('main').getByText(text).first().waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
    }
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(faults).toEqual([]);
  });

  test('asks for its token, checks a crawl file, changes theme and says when it is cut off', async ({ world }) => {
    const env = { WEFT_CONSOLE_TOKEN: 'open-sesame' };
    const api = await startConsole(world, ['--allow-plugin', './mine.js'], env);
    const { page, faults, button, link, box } = await open(world, `${api.url}#token=stale`, { colorScheme: 'dark' });
    await page.getByText('not the right one').waitFor();
    expect(page.url()).not.toContain('stale');
    await page.getByLabel('Token').fill('open-sesame');
    await page.keyboard.press('Enter');
    await link('Start a crawl').click();
    await page.getByRole('checkbox', { name: './mine.js' }).waitFor();
    await link('Crawl file').click();
    await box("The crawl file's text").fill('seeds: [site.example]\nmaxPage: 5\ncookies: jar.txt');
    await button('Check').click();
    await button('Line 3').waitFor();
    expect(await page.locator('.mistakes li').allTextContents()).toEqual([
      expect.stringMatching(/^Line 2 .*"maxPages"/),
      expect.stringMatching(/^Line 3 .*--allow-option cookies/),
    ]);

    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await red()).toBeLessThan(50);
    await button('Theme: system').click();
    await until(async () => (await red()) > 200);

    api.run.kill('SIGTERM');
    const alert = page.getByRole('alert').getByText('The connection to the console is lost');
    await Promise.all([alert.waitFor(), api.run.ended]);
    await startConsole(world, ['--port', new URL(api.url).port], env);
    await alert.waitFor({ state: 'hidden' });
    expect(faults).toEqual([]);
  });
});
