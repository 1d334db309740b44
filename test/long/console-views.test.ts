// What the console's views say, held against the commands and the downloads.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { crawlWith, isFinished, LOOPBACK, startConsole } from '../support/console.ts';
import { hasBrowser, TOUR, textOf, useBrowser } from '../support/console-page.ts';
import { pdfOf } from '../support/documents.ts';
import { links, plain, redirect } from '../support/site.ts';
import { calendar, inPath } from '../support/trap-sites.ts';
import { jsonLines, test } from '../support/world.ts';

const CODE = 'def heron():\n    return 1';
const SECTIONS = Array.from({ length: 14 }, (_, at) => `/s${at}`);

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

describe.skipIf(!hasBrowser)('the views of the console', TOUR, () => {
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
    await page.getByRole('radio', { name: /^mirror/ }).check();
    expect(await textOf(await download('Download'))).toMatch(/^PK.*s13\/index\.html/s);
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

  test('sift the queue, overrule a trap, and show documents and fields', async ({ world }) => {
    const months = calendar(inPath);
    const site = await world.site({
      '/': links(inPath(2020, 3), '/paper', '/shop'),
      '/paper': {
        headers: { 'content-type': 'application/pdf' },
        body: await pdfOf((pdf) => pdf.text('A heron on paper')),
      },
      '/shop': '<li>kettle<li>ladle',
      // Without their days, the months are learned as a trap in far fewer requests.
      '*': ({ path }) => months(path).replace(/<table>.*<\/table>/, ''),
    });
    const api = await startConsole(world, LOOPBACK);
    const rules = [{ match: '/shop', fields: { items: { select: 'li', all: true } } }];
    const options = { name: 'site', seeds: [site.url], traps: 'auto', maxDepth: 1000, noIndex: true, rules };
    const { fetched } = await crawlWith(api, options);
    const { page, faults, button, link, box, card, sees, visit, download } = await open(world, api.url);

    await api.ok('PATCH', 'crawls/site/options', { options: { maxPages: fetched } });
    await visit('#/crawls/site/problems');
    await card('Traps').getByText('/events/{n}/{n}').first().waitFor();
    const { width } = await card('Traps').locator('td').first().boundingBox();
    expect(width).toBeGreaterThan(400);
    await button('Fetch these').first().click();
    const { queued } = await api.status('site', (status) => isFinished(status) && status.queued > 0);
    await link('Queue').click();
    await page
      .getByRole('link', { name: /^Pick / })
      .first()
      .click();
    await sees('What the pattern would drop');
    await button('Exclude').click();
    await sees(/^Dropped [1-9]/);
    await page.getByRole('button', { name: /^Take back / }).click();
    await sees(/^Queued [1-9]/);
    await box('Pattern').fill('/kept');
    await page.route('**/api/crawls/site', (route) => route.fulfill({ status: 409, json: { error: 'Not now.' } }));
    await sees('may be out of date. Not now.');
    expect(await box('Pattern').inputValue()).toBe('/kept');
    await page.unrouteAll();
    await api.status('site', (status) => isFinished(status) && status.queued === queued);

    await visit(`#/crawls/site/page?url=${site.url}paper`);
    await sees('A heron on paper');
    expect((await download('Download the body')).suggestedFilename()).toBe('paper.pdf');
    await visit(`#/crawls/site/page?url=${site.url}shop`);
    await card('Record').getByText('"ladle"').waitFor();
    await link('Export').click();
    await page.getByRole('radio', { name: /^csv/ }).check();
    await page.getByText('Filters and options').click();
    await box('Rows').fill('items');
    expect(parse(await textOf(await download('Download')), { bom: true })).toHaveLength(3);
    expect(faults).toEqual([]);
  });
});
