import { describe, expect } from 'vitest';
import { warcRecords } from '../support/cluster.ts';
import { links, plain, redirect } from '../support/site.ts';
import { jsonLines, test } from '../support/world.ts';

const typed = (type, body = 'x') => ({ headers: { 'content-type': type }, body });

/** A page that answers 304 to its own ETag. */
const tagged =
  (etag, body) =>
  ({ headers }) =>
    headers['if-none-match'] === etag ? { status: 304, headers: { etag } } : { headers: { etag }, body };

describe.concurrent('keeping an archive', () => {
  test('--assets fetches what pages need from any host, and nothing else there', async ({ world }) => {
    const cdn = await world.site({
      '/robots.txt': plain('User-agent: *\nDisallow: /no'),
      '/a.css': typed('text/plain', '@import "b.css"; p { background: url(img/bg.png) }'),
      '/b.css': typed('text/css', '@font-face { src: url(/font.woff2) }'),
      '/moved.png': redirect('/logo.png'),
      '/soft-404.png': '<img src=/their.png><a href=/their-page>x</a>',
      '*': typed('application/octet-stream'),
    });
    const images = ['moved', 'no', 'soft-404', 'ad'].map((name) => `<img src="${cdn.origin}/${name}.png">`).join('');
    const site = await world.site({
      '/': `<link rel=stylesheet href="${cdn.origin}/a.css"><script src=/app.js></script>${images}
        <img srcset="/1x.png 1x, /2x.png 2x"><a href="${cdn.origin}/page">out</a><a href=/deeper>in</a>`,
      '*': typed('application/octet-stream'),
    });
    await world.crawl(`${site.url} --assets --max-depth 0 --exclude /ad.png --allow-private ${cdn.host}`);
    expect(site.paths()).toEqual(['/', '/1x.png', '/2x.png', '/app.js']);
    expect(cdn.paths()).toEqual([
      '/a.css',
      '/b.css',
      '/font.woff2',
      '/img/bg.png',
      '/logo.png',
      '/moved.png',
      '/soft-404.png',
    ]);
    expect((await world.pages()).filter(({ asset }) => !asset)).toMatchObject([{ url: site.url }]);
  });

  test('--baseline downloads only what changed, and diff names it', async ({ world }) => {
    const modified = 'Mon, 01 Jan 2024 00:00:00 GMT';
    const site = await world.site({
      '/': tagged('"home"', links('/same', '/dated', '/untagged', '/changing', '/removed')),
      '/same': tagged('"same"', '<title>Same</title><p>quince jelly</p>'),
      '/dated': ({ headers }) =>
        headers['if-modified-since'] === modified
          ? { status: 304 }
          : { headers: { 'last-modified': modified }, body: 'dated' },
      '/untagged': 'no validators',
      '/changing': tagged('"1"', 'one'),
      '/removed': tagged('"r"', 'soon gone'),
    });
    await world.crawl(`${site.url} --name one --exclude /never`);
    site.routes = {
      ...site.routes,
      '/changing': tagged('"2"', links('/added', '/never')),
      '/added': tagged('"a"', 'new'),
      '/removed': { status: 404 },
    };
    expect(await world.crawl('--baseline one --name two')).toMatchObject({ fetched: 7, unchanged: 4, skipped: 1 });
    const differences = jsonLines((await world.ok('diff one two --json')).stdout);
    expect(differences.map(({ change, url }) => `${change} ${new URL(url).pathname}`).sort()).toEqual([
      'added /added',
      'changed /changing',
      'gone /removed',
    ]);
    const revisits = (await warcRecords(world.path('crawls/two'))).filter(({ type }) => type === 'revisit');
    expect(
      Object.fromEntries(
        revisits.map(({ url, header }) => [new URL(url).pathname, header('WARC-Profile').split('/').pop()]),
      ),
    ).toEqual({
      '/': 'server-not-modified',
      '/same': 'server-not-modified',
      '/dated': 'server-not-modified',
      '/untagged': 'identical-payload-digest',
    });
    expect(revisits.map(({ status }) => status)).toEqual([200, 200, 200, 200]);

    const third = await world.crawl('--baseline two --name three', { env: { WEFT_NO_INDEX: 'false' } });
    expect(third).toMatchObject({ fetched: 7, unchanged: 6 });
    expect(await world.pages('three --include /same --text')).toMatchObject([
      { status: 200, title: 'Same', text: 'quince jelly', original: { crawl: 'one' } },
    ]);
    expect(jsonLines((await world.ok('search three quince --json')).stdout)).toMatchObject([{ title: 'Same' }]);
    await world.ok('export three --format warc --include /same --out same.warc');
    expect(world.read('same.warc')).toContain('quince jelly');
    expect((await world.run('delete one')).stderr).toContain('one is a baseline of three, two');
  });

  test('--revisit seeds fetches only what no earlier day had', async ({ world }) => {
    const site = await world.site({ '/': redirect('/news'), '/news': links('/1'), '*': links('/1') });
    await world.crawl(`${site.url} --name day1`);
    for (const day of [2, 3]) {
      site.routes['/news'] = links('/1', '/2', `/${day}`);
      site.log.length = 0;
      await world.crawl(`--baseline day${day - 1} --name day${day} --revisit seeds`);
      expect(site.paths()).toEqual(['/', `/${day}`, '/news']);
    }
    expect((await world.ok(`why day3 ${site.origin}/1`)).stdout).toMatch(/in-baseline.*day1/s);
  });

  test('diff takes a page that is no longer linked for gone, unless a limit cut the crawl', async ({ world }) => {
    const site = await world.site({ '/': links('/a', '/b'), '*': links() });
    await world.crawl(`${site.url} --name one`);
    await world.crawl(`${site.url} --name cut --max-pages 1`);
    site.routes['/'] = links('/a');
    await world.crawl(`${site.url} --name two`);
    expect((await world.ok('diff one two')).stdout).toBe(`changed ${site.url}\ngone    ${site.origin}/b\n`);
    expect(await world.ok('diff one cut')).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('did not reach 2 pages'),
    });
  });
});

describe.concurrent('checking links', () => {
  const CHECK = '--delay 0 --no-index --external check --fail-on broken-links --allow-private 127.0.0.0/8';

  test('names each broken link with its page, asking once and storing nothing outside', async ({ world }) => {
    const outside = await world.site({
      '/robots.txt': plain('User-agent: *\nDisallow: /closed'),
      '/fine': links('/further'),
      '/moved': redirect('/nowhere'),
      '/back': () => redirect(`${site.origin}/home-again`),
      '/forbidden': { status: 403 },
      '/busy': { status: 429 },
    });
    const out = ['/fine', '/moved', '/back', '/forbidden', '/closed', '/busy'].map((path) => outside.origin + path);
    const site = await world.site({
      '/': links('/page', '/lost', ...out),
      '/page': links('/lost', out[0]),
      '/home-again': links('/last'),
      '/last': links(),
    });
    const { code, stdout } = await world.run(`crawl ${site.url} ${CHECK}`);
    expect([code, stdout.trimEnd().split('\n').sort()]).toEqual([
      3,
      [
        `404 ${site.origin}/lost on ${site.url}`,
        `404 ${site.origin}/lost on ${site.origin}/page`,
        `404 ${out[1]} on ${site.url}`,
      ].sort(),
    ]);
    expect(outside.paths()).toEqual(['/back', '/busy', '/fine', '/forbidden', '/moved', '/nowhere']);
    expect(site.paths()).toContain('/last');
    const stored = (await warcRecords(world.path('crawls', site.host))).filter(({ url }) =>
      url?.startsWith(outside.origin),
    );
    expect(new Set(stored.map(({ url }) => url))).toEqual(new Set([`${outside.origin}/robots.txt`]));
    const csv = (await world.ok('export --format broken-links')).stdout;
    expect(csv.match(/\/\w+(?=,link,\d*,unverified)/g).sort()).toEqual(['/busy', '/closed', '/forbidden']);
  });

  test('passes a sound site, but not one that a limit left half checked', async ({ world }) => {
    const site = await world.site({ '/': links('/a'), '/a': links() });
    expect((await world.run(`crawl ${site.url} ${CHECK} --max-pages 1`)).code).toBe(3);
    expect((await world.run(`crawl ${site.url} ${CHECK} --max-pages none`)).code).toBe(0);
  });
});
