import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { commandOf, descendants, isAlive, warcRecords } from '../support/cluster.ts';
import { links, plain } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const prose = (topic) => `<p>${`The harbour keeps its records of ${topic} in a long brick house. `.repeat(12)}</p>`;
const shell = (code, markup = '') =>
  `<!doctype html><title>Loading</title><div id="app"></div>${markup}<script>${code}</script>`;
const script = (body) => ({ headers: { 'content-type': 'text/javascript' }, body });
const fill = (html) => `app.innerHTML = ${JSON.stringify(html)};`;

test.concurrent('auto renders the pages that need it, under all the rules of the crawl', async ({ world }) => {
  const guarded = await world.site({});
  const stories = Array.from({ length: 12 }, (_, at) => `/story/${at}`);
  const site = await world.site({
    '/robots.txt': plain('User-agent: *\nDisallow: /private'),
    '/': links('/post', '/routes', '/moves', '/cookie', '/more', '/rude', '/barred', ...stories),
    '/lib.js': script('window.ready = true'),
    '/post': shell(
      `fetch('/api', { method: 'POST', body: 'fees' }).then((r) => r.text()).then((html) => {
        app.attachShadow({ mode: 'open' }).innerHTML = html; document.title = 'Fees'; })`,
      '<script src="/lib.js"></script><img src="/picture.png">',
    ),
    '/api': async ({ incoming }) => plain(prose(await text(incoming))),
    '/routes': shell(
      `document.title = location.hash; ${fill('<a href="#/guide">guide</a><a href="#top">top</a>')}`,
      '<script src="/lib.js"></script>',
    ),
    '/moves': shell(`location.replace('/' + 'moved')`),
    '/moved': links(),
    '/cookie': ({ headers }) =>
      headers.cookie?.includes('ok=1') ? links('/inside') : shell(`document.cookie = 'ok=1'; location.reload()`),
    '/inside': links(),
    '/more': shell(
      '',
      `<a href="/">Home</a><button onclick="app.innerHTML = '<a href=/' + 'older>x</a>'">Load more</button><button onclick="fetch('/pressed')">Buy</button>`,
    ),
    '/older': links(),
    '/rude': shell(`if (confirm('sure?')) fetch('/confirmed');
      fetch('/thing', { method: 'DELETE' }); fetch('${guarded.url}'); new WebSocket('${guarded.url.replace('http', 'ws')}');
      ${fill(prose('manners'))}`),
    '/barred': shell(`fetch('/private/data')`),
    '*': ({ path }) => `<main>${prose(path)}</main><script>fetch('/ran' + location.pathname)</script>`,
  });
  const status = await world.crawl(`${site.url} --name r --render auto --timeout 60s`);
  const pages = Object.fromEntries(
    (await world.pages('r --text')).map((page) => [page.url.replace(site.origin, ''), page]),
  );

  expect(status.failed).toBe(0);
  expect(pages['/'].rendered).toBeUndefined();
  expect(pages['/post']).toMatchObject({
    rendered: true,
    title: 'Fees',
    text: expect.stringContaining('records of fees'),
  });
  expect(pages['/routes#/guide'].title).toBe('#/guide');
  expect(pages['/routes#top']).toBeUndefined();
  expect(pages['/moves'].location).toBe(`${site.origin}/moved`);
  expect(pages['/barred']).toMatchObject({ renderCut: true, detail: expect.stringContaining('robots.txt forbids') });
  expect(['/post', '/lib.js', '/inside', '/older'].map(site.count)).toEqual([1, 1, 1, 1]);
  expect(['/picture.png', '/pressed', '/confirmed', '/thing', '/private/data'].filter(site.count)).toEqual([]);
  expect(guarded.log).toEqual([]);
  expect(stories.filter((path) => pages[path].rendered)).toHaveLength(3);

  await world.ok('export r --format wacz --out r.wacz');
  const records = await warcRecords(world.path('crawls/r'));
  const posted = records.filter(({ url }) => url === `${site.origin}/api`).map(({ body }) => body.toString());
  expect(posted).toEqual(['fees', prose('fees')]);
  expect(records.map(({ url }) => url)).toContain(`urn:dom:${site.origin}/post`);
});

test.concurrent('pages wait for a renderer, outlast its browser and a loop, and a kill leaves nothing', async ({
  world,
}) => {
  await world.redis();
  world.env.TMPDIR = world.dir;
  let killBrowser = () => {};
  const site = await world.site({
    '/': links('/first', '/stuck', '/plain'),
    '/plain': links(),
    '/first': shell(`fetch('/data').then(() => { ${fill('<a href="/found">x</a>')} })`),
    '/data': ({ earlier }) => {
      if (earlier === 0) killBrowser();
      return plain('');
    },
    '/stuck': shell('for (;;);'),
    '/found': links(),
  });
  const coordinator = world.start(
    `coordinator ${site.url} --name r --render auto --delay 0 --timeout 8s --no-index --json`,
  );
  world.start('worker r');
  await until(() => site.count('/plain') === 1);
  await until(async () => (await world.status('r')).holdUps.join().includes('no renderer is alive'));

  const renderer = world.start('renderer --tabs 1');
  const browser = () => descendants(renderer.pid).filter((pid) => commandOf(pid).includes('--remote-debugging-pipe'));
  killBrowser = () => {
    for (const pid of browser()) process.kill(pid, 'SIGKILL');
  };
  const status = JSON.parse((await coordinator.ended).stdout);
  expect(status).toMatchObject({ fetched: 4, waitingForBrowser: 0, reasons: { failed: { 'render-timeout': 1 } } });
  expect(['/first', '/data', '/found'].map(site.count)).toEqual([1, 2, 1]);

  const processes = descendants(renderer.pid);
  const profiles = () => readdirSync(world.dir).filter((name) => /weft-browser|playwright/.test(name));
  expect(profiles()).toHaveLength(1);
  renderer.kill('SIGKILL');
  await until(() => !processes.some(isAlive) && profiles().length === 0);
});

test.concurrent('with --assets, a router loads the code of a link that never comes into view', async ({ world }) => {
  const router = `const seen = new IntersectionObserver(([link]) => link.isIntersecting && fetch('/' + 'chunk'));
    requestIdleCallback(() => seen.observe(document.links[0]));`;
  const site = await world.site({
    '/': shell(router, `${prose('tides')}<a hidden href="/">x</a>`),
    '/chunk': plain(''),
  });
  await world.crawl(`${site.url} --name r --render always --assets --timeout 60s`);
  expect(site.paths()).toEqual(['/', '/chunk']);
});

test.concurrent('with rendering off, shells are counted and the flag is named', async ({ world }) => {
  const site = await world.site({
    '/': links('/app', '/story'),
    '/app': shell(''),
    '/story': shell('', prose('tides')),
  });
  expect(await world.crawl(`${site.url} --name r`)).toMatchObject({ fetched: 3, needBrowser: 1, rendered: 0 });
  expect((await world.ok('status r')).stdout).toContain('--render auto');
});
