// What the console's views say, held against the commands and the downloads.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { isFinished, startConsole } from '../support/console.ts';
import { hasBrowser, useBrowser } from '../support/console-page.ts';
import { links, plain, redirect, tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const LOOPBACK = ['--allow-private', '127.9.0.0/16'];
const CODE = 'def heron():\n    return 1';
const SECTIONS = Array.from({ length: 14 }, (_, at) => `/s${at}`);

async function crawlWith(api, options) {
  await api.post('crawls', { options: { delay: 0, traps: 'off', ...options } });
  return api.status(options.name, isFinished);
}

const textOf = async (download) => readFileSync(await download.path(), 'utf8');

/** A menu that links to each section without its slash, and a broken link of every kind. */
async function faultySite(world) {
  const outside = await world.site({ '*': { status: 403 } });
  const menu = links(...SECTIONS);
  const broken = links('/gone', '/gone/', '/loop', `${outside.origin}/members`, '/code#nowhere', '/report');
  const site = await world.site({
    '/robots.txt': () => plain(`Sitemap: ${site.origin}/map.txt`),
    '/map.txt': () => plain(`${site.origin}/ghost`),
    '/': `${menu}${broken}<img src="/lost.png"><link rel="stylesheet" href="/lost.css">`,
    '/gone': redirect('/gone/'),
    '/loop': redirect('/loop'),
    '/code': `<title>Code</title><p>The heron is defined like this.</p><pre>${CODE}</pre>`,
    '/report': { headers: { 'content-type': 'application/json' }, body: '{}' },
    ...Object.fromEntries(SECTIONS.map((path) => [path, redirect(`${path}/`)])),
    ...Object.fromEntries(SECTIONS.map((path) => [`${path}/`, `${menu}<p>${path}`])),
  });
  return { site, outside };
}

describe.skipIf(!hasBrowser)('the views of the console', () => {
  const open = useBrowser();

  test('show what the exports hold', async ({ world }) => {
    const { site, outside } = await faultySite(world);
    const at = (path) => site.origin + path;
    const api = await startConsole(world, LOOPBACK);
    const checks = { assets: true, external: 'check', failOn: ['broken-anchors'] };
    await crawlWith(api, { name: 'site', seeds: [site.url, at('/no-seed')], ...checks });
    const { page, faults, button, link, box, card, sees, visit, download } = await open(world, api.url);
    const rows = () => page.locator('tbody tr').allInnerTexts();

    await visit('#/crawls/site/broken-links');
    await sees(`Reached through ${at('/gone')}`);
    const shown = await page.locator('td.main > .page-link').allTextContents();
    const paths = ['/code#nowhere', '/ghost', '/gone/', '/loop', '/lost.css', '/lost.png', '/no-seed'];
    expect(shown).toEqual(paths.map(at));
    const targets = await api.get('crawls/site/broken-links');
    expect(targets[2]).toMatchObject({ status: 404, reason: null, links: 1, from: [site.url] });
    expect(await api.get(`crawls/site/broken-links/from?url=${at('/ghost')}`)).toEqual([at('/map.txt')]);
    const csv = await textOf(await download('Download CSV'));
    expect(csv).toBe((await world.ok('export site --format broken-links')).stdout);
    const exported = parse(csv, { columns: true, bom: true }).filter(({ reason }) => reason !== 'unverified');
    expect(exported.map(({ to }) => to).sort()).toEqual([...shown, at('/gone')].sort());
    await link('Unverified').click();
    await link(`${outside.origin}/members`).waitFor();

    await link('Link graph').click();
    await sees('/s13/');
    const figures = await rows();
    expect(figures).toContainEqual(expect.stringMatching(/^\/s0\/\s+1\s+14\s+13\s+1$/));
    await page.locator('.graph').evaluate((graph) => graph.style.setProperty('width', '0'));
    await page.locator('.graph svg[viewBox^="0 0 240 "]').waitFor({ state: 'attached' });
    await page.setViewportSize({ width: 360, height: 700 });
    await page.reload();
    await sees('/s13/');
    await page.setViewportSize({ width: 1280, height: 720 });
    expect(await rows()).toEqual(figures);

    const barOf = (offset) =>
      visit(`#/crawls/site/rank?offset=${offset}`)
        .then(() =>
          page
            .getByRole('row')
            .nth(1)
            .getByText(String(offset + 1), { exact: true })
            .waitFor(),
        )
        .then(() =>
          page
            .locator('.bar span')
            .first()
            .evaluate(({ style }) => Number.parseFloat(style.width)),
        );
    expect(await barOf(0)).toBe(100);
    expect(await barOf(15)).toBeLessThan(50);

    await link('Look up a URL').click();
    await box('URL').fill(`${site.host}:${site.port}/code`);
    await button('Why?').click();
    await sees('def heron():');
    expect(await page.locator('.prose p').last().innerText()).toBe('    return 1');
    expect((await download('Download the body')).suggestedFilename()).toBe('code.html');
    await Promise.all([page.waitForRequest(/\/page\?/), button('Why?').click()]);
    await link('Links in (1)').click();
    await page.locator('tbody').getByText(site.url).waitFor();
    expect(await api.get(`crawls/site/page/links-in?url=${site.host}:${site.port}/code`)).toHaveLength(1);
    await visit(`#/crawls/site/page?url=${at('/report')}`);
    await card('Record').getByText('application/json').waitFor();
    expect((await download('Download the body')).suggestedFilename()).toBe('report.json');
    await visit('#/crawls/site/search?q=heron');
    await page.locator('.hits').waitFor();
    await Promise.all([page.waitForRequest(/\/search\?/), button('Search').click()]);

    await link('Export').click();
    await page.getByText('Filters and options').click();
    await box('Columns').fill('url,status');
    await page.getByRole('radio', { name: /^chunks/ }).check();
    await box('Chunk size').fill('500');
    expect(await box('Columns').count()).toBe(0);
    expect(jsonLines(await textOf(await download('Download')))).toContainEqual(
      expect.objectContaining({ url: at('/code') }),
    );
    await page.getByRole('radio', { name: /^parquet/ }).check();
    expect(await textOf(await download('Download'))).toMatch(/^PAR1/);
    await box('Status').fill('418');
    await download('Download');
    await sees('There was nothing to export');
    await page.getByRole('radio', { name: /^seeds/ }).check();
    await sees('seeds is always whole');
    expect(await page.getByRole('textbox').count()).toBe(0);

    const log = world.path('crawls/site/log', readdirSync(world.path('crawls/site/log'))[0]);
    writeFileSync(
      log,
      readFileSync(log, 'utf8').replace(/^.*"title":"Code".*$/m, (line) => '#'.repeat(line.length)),
    );
    await page.getByRole('radio', { name: /^jsonl/ }).check();
    await button('Download').click();
    await sees(/The export failed\..*damaged/);
    const partial = await download('Download what can be read');
    expect(partial.suggestedFilename()).toBe('site.partial.jsonl');
    expect(await textOf(partial)).toBe((await world.run('export site')).stdout);
    await sees('holds only what could be read');
    expect(faults).toEqual([]);
  });

  test('follow a crawl, and say what steering will do', async ({ world }) => {
    const other = await world.site(tree(3));
    const loops = Array.from({ length: 60 }, (_, at) => `/loop/${at}`);
    const site = await world.site({
      '/': links(...loops, ...['1', '2'].map((path) => other.url + path), 'http://127.9.250.250/'),
      '*': ({ path }) => redirect(path),
    });
    const dead = await world.site({ '/': redirect('/home') });
    const api = await startConsole(world, LOOPBACK);
    await crawlWith(api, { name: 'site', seeds: [site.url], noIndex: true });

    // Each of these questions starts the crawl's Redis anew.
    const failed = [];
    for (const offset of [0, 25, 50]) failed.push(...(await api.get(`crawls/site/failures?limit=25&offset=${offset}`)));
    expect(failed.map(({ url }) => url)).toEqual(loops.map((path) => site.origin + path).sort());

    const { page, faults, button, link, box, card, sees, visit } = await open(world, api.url);
    await visit('#/crawls/site/problems?reason=out-of-scope');
    const skipped = card('Skipped: out-of-scope').locator('tbody tr');
    await until(async () => (await skipped.count()) === 3);
    await api.post('crawls/site/seeds', { seeds: [other.url] });
    await until(async () => (await skipped.count()) === 1);
    expect(await api.status('site', isFinished)).toMatchObject({ fetched: 4, skipped: 1 });

    await link('Seeds and settings').click();
    await box('Max pages').fill('4');
    await box('Retries').fill('7');
    const { revision } = await api.get('crawls/site/options');
    await api.ok('PATCH', 'crawls/site/options', { options: { timeout: '11s', retries: 5 }, revision });
    expect((await api.send('PATCH', '/api/crawls/site/options', { options: { delay: '9s' }, revision })).status).toBe(
      409,
    );
    await button('Save').click();
    await sees('This was changed elsewhere, to 5.');
    await button('Save').click();
    await sees('Saved.');
    await until(async () => (await box('Timeout').inputValue()) === '11s');
    const { options } = await api.get('crawls/site/options');
    expect(options).toMatchObject({ maxPages: 4, retries: 7, timeout: '11s', delay: 0 });

    other.routes['/new'] = 'new';
    await box('Seeds').fill(`${other.url}new`);
    await button('Add seeds').click();
    await sees('The seeds are queued, but the crawl has reached its page limit');
    await link('Hosts').click();
    await sees('a higher max-pages');
    await sees("the host's URLs are skipped");
    site.routes['*'] = 'mended';
    await link('Failed and skipped').click();
    await button('Retry all').click();
    await sees('The failed URLs are queued again, but the crawl has reached its page limit');
    expect((await world.ok('retry site')).stdout).toContain('until you raise --max-pages');
    await box('New page limit').fill('none');
    await button('Raise the limit').click();
    await api.status('site', (status) => isFinished(status) && status.fetched === 65);
    const recent = await api.get('crawls/site/recent?limit=200');
    expect([recent.length, recent.every(({ status }) => status === 200)]).toEqual([65, true]);

    await crawlWith(api, { name: 'dead', seeds: [dead.url], noIndex: true });
    await visit('#/crawls/dead');
    await sees('the site has answered only with errors');

    await api.post('crawls', { options: { name: 'next', seeds: [other.url], baseline: 'site', delay: '1h' } });
    await visit('#/crawls/next/hosts');
    const { x, y } = await button('Pause').boundingBox();
    await page.mouse.click(x + 10, y + 10);
    await sees('the crawl, which is paused');
    const requests = [];
    page.on('request', (request) => request.method() === 'POST' && requests.push(request.url()));
    await page.mouse.click(x + 10, y + 10);
    await button('Stop').click();
    await sees('the crawl, which is stopped');
    expect(requests).toEqual([`${api.url}api/crawls/next/stop`]);

    await visit('#/crawls/site/steer');
    await sees('site is a baseline of next');
    const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message()));
    await button('Delete this crawl').click();
    expect(await asked).toContain('site is a baseline of next, whose unchanged pages cannot be read');
    expect(await api.ok('DELETE', 'crawls/site')).toEqual({ deleted: 'site', dependants: ['next'] });
    expect(faults).toEqual([]);
  });

  test('start a rendered crawl from a form that is kept, and show its screenshot', async ({ world }) => {
    const site = await world.site({ '/': '<body><script>document.body.innerHTML = "<p>A drawn heron.</p>"</script>' });
    const flags = ['--allow-option', 'render', '--allow-variable', 'UNSET', '--allow-plugin', './absent.js'];
    const api = await startConsole(world, [...LOOPBACK, ...flags]);
    const { page, faults, button, link, box, sees, visit, download } = await open(world, `${api.url}#/new`);

    await box('Seeds').fill(site.url);
    await box('Name').fill('app');
    await page.getByLabel('Screenshots').check();
    await button('Check').click();
    await page.locator('.field', { hasText: 'Screenshots' }).getByText('needs --render').waitFor();
    await page.getByLabel('Render', { exact: true }).selectOption('always');
    await button('Check').click();
    await sees('All is well');
    await box('Delay').fill('0');
    await page.getByText('All is well').waitFor({ state: 'detached' });
    await link('Crawls').click();
    await sees('No crawls yet');
    await page.goBack();
    await button('Start crawl').click();
    await sees('1 rendered');
    await api.status('app', isFinished);

    await visit(`#/crawls/app/page?url=${site.url}`);
    await sees('A drawn heron.');
    expect(await textOf(await download('Download it as rendered'))).toContain('<p>A drawn heron.</p>');
    await link('Screenshot').click();
    await until(() => page.locator('img.screenshot').evaluate(({ naturalWidth }) => naturalWidth > 0));

    world.write('crawls/app/index.sqlite', '');
    await link('Search').click();
    await sees('The index holds 0% of the crawl');

    const seeds = `seeds: [${site.url}]`;
    const mistakes = {
      [`${seeds}\nname: "one\ndelay: 0\n`]: [2],
      [`name: one\nseeds: [${site.url}\n\n`]: [2],
      [`${seeds}\nname: app\n`]: [2],
      [`${seeds}\nname: app\nbaseline: absent\nrender: off\nheader: ["X-Key: \${UNSET}"]`]: [2, 3, 5],
      [`${seeds}\nname: one\nrevisit: seeds`]: [3],
    };
    for (const [file, lines] of Object.entries(mistakes)) {
      const checked = await api.send('POST', '/api/check', { file });
      expect(
        checked.body.mistakes?.map(({ line }) => line),
        file,
      ).toEqual(lines);
      expect(await api.send('POST', '/api/crawls', { file })).toMatchObject({
        status: checked.status,
        body: checked.body,
      });
    }
    await api.send('POST', '/api/crawls', { file: `${seeds}\nname: one\nplugins: [./absent.js]` });
    await visit('#/crawls/one');
    await sees(/could not start.*absent\.js/);
    expect(faults).toEqual([]);
  });
});
