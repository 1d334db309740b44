import { describe, expect } from 'vitest';
import { crawlWith, isFinished, LOOPBACK, startConsole } from '../support/console.ts';
import { hasBrowser, TOUR, textOf, useBrowser } from '../support/console-page.ts';
import { links, redirect, tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

describe.skipIf(!hasBrowser)('the forms of the console', TOUR, () => {
  const open = useBrowser();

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
    await until(async () => (await skipped.count()) === 3, TOUR);
    await api.post('crawls/site/seeds', { seeds: [other.url] });
    await until(async () => (await skipped.count()) === 1, TOUR);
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
    await box('New page limit').fill('3');
    await button('Raise the limit').click();
    await sees('The crawl has reached that too.');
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
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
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
