import { describe, expect } from 'vitest';
import { changesOf, moreVisits, notice, withValidator } from '../support/changing.ts';
import { warcRecords } from '../support/cluster.ts';
import { redirect } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const LOGIN_FORM = '<title>Sign in</title><main><h1>Sign in</h1><form><input type="password" name="p"></form></main>';
const BOT_CHECK = { status: 403, headers: { 'cf-mitigated': 'challenge' }, body: '<title>Just a moment...</title>' };

/** What stands in for a page for a while, and must leave no mark on it. */
const STAND_INS = {
  '/error': { status: 500 },
  '/forbidden': { status: 403 },
  '/walled': LOGIN_FORM,
  '/sent-to-login': redirect('/login?next=here', 301),
  '/sent-away': redirect('/sorry'),
  '/closed': '<title>Sorry</title><main><p>We are down for maintenance.</p></main>',
};

describe.concurrent('--recrawl', () => {
  test('lists what was added, changed or is gone, and nothing else', async ({ world }) => {
    let edition = 1;
    const paths = ['/same', '/edited', '/removed', '/moved', '/blinks', '/empties', ...Object.keys(STAND_INS)];
    const menu = [...paths, '/tagged'];
    const site = await world.site({
      ...Object.fromEntries(paths.map((path) => [path, () => notice(`About ${path.slice(1)} boats.`)])),
      '/': () => notice('Welcome.', ...menu),
      '/tagged': withValidator(() => edition),
    });
    const all = ['/', ...menu];
    const run = world.start(`crawl ${site.url} --name w --recrawl 200ms --delay 0 --retries 0 --workers 1 --json`);
    await moreVisits(site, all, 3);
    expect(await changesOf(world, 'w')).toEqual([]);

    const once = (path, answer) => {
      const at = site.count(path);
      const usual = site.routes[path];
      return ({ earlier }) => (earlier === at ? answer : usual());
    };
    edition = 2;
    menu.push('/new');
    Object.assign(site.routes, STAND_INS, {
      '/edited': () => notice('About schooners.'),
      '/removed': { status: 404 },
      '/moved': redirect('/same', 301),
      '/blinks': once('/blinks', { status: 404 }),
      '/empties': once('/empties', '<p>Oups.</p>'),
      '/new': () => notice('About catamarans.'),
    });
    await moreVisits(site, [...all, '/new'], 3);
    const why = JSON.parse((await world.ok(`why w ${site.origin}/walled --json`)).stdout);
    expect(why).toMatchObject({
      status: 200,
      title: 'Notice',
      nextVisit: { found: 'trouble', detail: 'a login form' },
    });
    await world.ok('stop w');
    const status = JSON.parse((await run.ended).stdout);

    const expected = ['added /new', 'changed /edited', 'changed /moved', 'changed /tagged', 'gone /removed'];
    expect((await changesOf(world, 'w')).sort()).toEqual(expected);
    expect(status).toMatchObject({ fetched: 15, failed: 0, answered4xx: 1 });
    expect(status.recrawl).toMatchObject({ scheduled: 15, changes: { added: 1, changed: 3, gone: 1 } });
    expect(site.count('/sorry') + site.count('/login?next=here')).toBe(0);

    const pages = new Map((await world.pages('--text')).map((page) => [new URL(page.url).pathname, page]));
    expect(pages.get('/edited')).toMatchObject({ change: 'changed', text: expect.stringContaining('schooners') });
    expect(pages.get('/removed')).toMatchObject({ change: 'gone', status: 404 });
    for (const path of Object.keys(STAND_INS)) expect(pages.get(path).text).toContain(`About ${path.slice(1)} boats.`);

    const records = await warcRecords(world.path('crawls', 'w'));
    const typesOf = (path) => records.filter(({ url, type }) => url === site.origin + path && type !== 'request');
    const [first, ...later] = typesOf('/same');
    expect(first.type).toBe('response');
    expect(new Set(later.map(({ header }) => header('WARC-Refers-To')))).toEqual(
      new Set([first.header('WARC-Record-ID')]),
    );
    expect(typesOf('/tagged').filter(({ type }) => type === 'response')).toHaveLength(2);
    const unconditional = site.log.filter(({ path, headers }) => path === '/tagged' && !headers['if-none-match']);
    expect(unconditional).toHaveLength(1);

    await world.ok('reindex w');
    const found = async (word) => jsonLines((await world.ok(`search w ${word} --json`)).stdout).flat();
    const [schooners, removed, walled] = await Promise.all(['schooners', 'removed', 'walled'].map(found));
    expect(schooners).toMatchObject([{ url: `${site.origin}/edited` }]);
    expect(removed).toEqual([]);
    expect(walled).toMatchObject([{ url: `${site.origin}/walled` }]);
  });

  test('one text in the place of several pages is no change, but rewritten copies or an emptied page are', async ({
    world,
  }) => {
    const closed = ['/a', '/b', '/c'];
    const copies = ['/copy/1', '/copy/2', '/copy/3'];
    const paths = [...closed, ...copies, '/emptied'];
    const site = await world.site({ '/': () => notice('Welcome.', ...paths), '*': () => notice('As ever.') });
    for (const path of closed) site.routes[path] = () => notice(`All about ${path}.`);
    await world.crawl(`${site.url} --name w`);
    const sorry = `<main><p>${'Palvelu on juuri nyt poissa, palaamme pian. '.repeat(5)}</p></main>`;
    // None is answered a second time before all have been once.
    const closedRoute = ({ earlier }) =>
      earlier > 1 && closed.some((path) => site.count(path) < 3) ? { status: 403 } : sorry;
    for (const path of closed) site.routes[path] = closedRoute;
    for (const path of copies) site.routes[path] = '<main><p>Ferries leave hourly.</p></main>';
    site.routes['/emptied'] = '<main></main>';
    const run = world.start('crawl --name w --recrawl 200ms --workers 1');
    await moreVisits(site, paths, 5);
    await world.ok('stop w');
    await run.ended;
    expect((await changesOf(world, 'w')).sort()).toEqual([...copies, '/emptied'].map((path) => `changed ${path}`));
  });

  test('is switched on for a finished crawl, within its page limit, and a bot check changes nothing', async ({
    world,
  }) => {
    const site = await world.site({
      '/': () => notice('Welcome.', '/a', '/b', '/c'),
      '*': () => notice('As ever.'),
    });
    expect(await world.crawl(`${site.url} --name w --max-pages 2 --retries 0`)).toMatchObject({
      fetched: 2,
      queued: 2,
    });
    site.routes['/a'] = ({ earlier }) => (earlier === 1 ? BOT_CHECK : notice('Edited.'));
    const run = world.start('crawl --name w --recrawl 200ms --workers 1 --json');
    await until(async () => (await changesOf(world, 'w')).length > 0);
    expect(site.count('/b') + site.count('/c')).toBe(0);
    await world.ok('set w --max-pages 3');
    const third = await until(() => ['/b', '/c'].find((path) => site.count(path) > 1));
    await moreVisits(site, [third], 2);
    await world.ok('set w --max-time 1ms');
    const { code, stdout } = await run.ended;
    expect(code).toBe(0);
    const status = JSON.parse(stdout);
    expect(status).toMatchObject({ endedBy: 'max-time', fetched: 3, failed: 0, recrawl: { found: { trouble: 1 } } });
    expect(status.reasons.skipped).toEqual({ 'page-limit': 1 });
    expect(await changesOf(world, 'w')).toEqual(['changed /a', `added ${third}`]);
  });
});
