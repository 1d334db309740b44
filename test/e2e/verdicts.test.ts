import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { links, plain } from '../support/site.ts';
import { test } from '../support/world.ts';

const WALL =
  '<title>Wait</title><script id="anubis_challenge" type="application/json">{}</script><a href="/why">Why?</a>';
const QUICKLY = '--name n --workers 1 --delay 0 --no-index --retries 0';

describe.concurrent('verdicts', () => {
  test('a crawl whose every seed is turned away exits 1, and keeps no bot check as a page', async ({ world }) => {
    const sites = await Promise.all([
      world.site({ '/': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(WALL) } }),
      world.site({ '/': { status: 503, body: WALL } }),
      world.site({ '/robots.txt': WALL, '/': links() }),
      world.site({ '/': { status: 401 } }),
    ]);
    const { code, stdout, stderr } = await world.run(
      `crawl ${sites.map(({ url }) => url).join(' ')} ${QUICKLY} --json`,
    );
    expect([code, JSON.parse(stdout).turnedAway]).toEqual([1, true]);
    expect(stderr).toContain('turned the crawl away');
    const pages = await world.pages('--text');
    const walled = { outcome: 'failed', reason: 'bot-check', warc: null, title: null, text: null };
    expect(sites.map(({ url }) => pages.find((page) => page.url === url))).toMatchObject([
      { ...walled, status: null, detail: 'by Anubis, HTTP 200' },
      { ...walled, status: 503 },
      { ...walled, detail: 'by Anubis, HTTP 200, asking for robots.txt' },
      { outcome: 'fetched', status: 401 },
    ]);
    expect(sites.map((site) => site.paths())).toEqual([['/'], ['/'], [], ['/']]);
  });

  test('a login names the bot check in its way', async ({ world }) => {
    const site = await world.site({ '/login': WALL, '/': links() });
    const login = { url: `${site.origin}/login`, fields: { user: 'a' }, success: '.me' };
    world.write('crawl.yaml', JSON.stringify({ login }));
    const { code, stderr } = await world.run(`crawl ${site.url} ${QUICKLY} --config crawl.yaml`);
    expect([code, stderr]).toEqual([1, expect.stringContaining('bot-check (by Anubis')]);
  });

  test('a browser is given no bot check, and one that a script puts up is named', async ({ world }) => {
    const sites = await Promise.all([
      world.site({ '/': `${WALL}<script>fetch('/solved')</script>` }),
      world.site({ '/': `<div></div><script>document.querySelector('div').id = 'px-' + 'captcha'</script>` }),
      world.site({
        '/': `<div id=app></div><script>fetch('/api').then((r) => r.text()).then((html) => (app.innerHTML = html))</script>`,
        '/api': { status: 403, body: WALL },
      }),
    ]);
    const seeds = sites.map(({ url }) => url).join(' ');
    const { code, stdout } = await world.run(`crawl ${seeds} ${QUICKLY} --render always --timeout 60s --json`);
    expect([code, JSON.parse(stdout).reasons.failed]).toEqual([1, { 'bot-check': 3 }]);
    expect(sites[0].paths()).toEqual(['/']);
  });

  test('the link check reads nofollow pages, sitemaps and fragments', async ({ world }) => {
    const site = await world.site({
      '/robots.txt': () => plain(`Sitemap: ${site.origin}/map.xml\nUser-agent: *\nDisallow: /closed`),
      '/map.xml': () => `<urlset><url><loc>${site.origin}/stale</loc></url></urlset>`,
      '/': `<meta name=robots content=nofollow>${links('/gone', '/guide#a', '/guide#b', '/closed')}`,
      '/guide': '<h2 id=a>A</h2>',
    });
    const { code, stdout, stderr } = await world.run(`crawl ${site.url} ${QUICKLY} --fail-on broken-anchors`);
    expect([code, stdout.replaceAll(site.origin, '').trim().split('\n').sort()]).toEqual([
      3,
      ['404 /gone on /', '404 /stale on /map.xml', 'missing-anchor /guide#b on /'],
    ]);
    expect(stderr).toContain('not checked: 1 robots');
  });
});
