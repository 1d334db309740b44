import { expect } from 'vitest';
import { httpProxy } from '../support/proxy.ts';
import { serveS3 } from '../support/s3.ts';
import { links, plain } from '../support/site.ts';
import { test } from '../support/world.ts';

const shell = (code) => `<!doctype html><title>Loading</title><div id="app"></div><script>${code}</script>`;
const show = (expression) => `app.innerHTML = ('<p>This page says ' + ${expression} + '.</p>').repeat(20);`;

/** What a page leaves behind. Each asks for `/late` once the next page is on its way, if it still can. */
const LEFTOVERS = {
  timer: 'setInterval(late, 1)',
  frames: '(function draw() { late(); requestAnimationFrame(draw); })()',
  unload: `for (const type of ['pagehide', 'visibilitychange', 'unload']) addEventListener(type, () => navigator.sendBeacon('/late'))`,
  loop: `addEventListener('pagehide', () => { for (;;); })`,
  refresh: `document.head.innerHTML = '<meta http-equiv="refresh" content="600;url=/elsewhere">'`,
  name: `window.name = 'left'; window.left = true`,
};

test.concurrent('nothing of a page reaches the next one in its tab', async ({ world }) => {
  const paths = Object.keys(LEFTOVERS).flatMap((kind) => [`/leaves/${kind}`, `/follows/${kind}`]);
  const late = `const root = app; const late = () => root.isConnected || fetch('/late');`;
  const site = await world.site({
    '/': links(...paths),
    '*': ({ path }) => {
      const [, role, kind] = path.split('/');
      if (role === 'leaves') return shell(`${late} ${show('location.pathname')} ${LEFTOVERS[kind]}`);
      return shell(show(`location.pathname + ' ' + [name, window.left]`));
    },
  });
  expect(await world.crawl(`${site.url} --render always --tabs 1 --timeout 60s`)).toMatchObject({ failed: 0 });
  expect(site.count('/late')).toBe(0);
  const texts = new Map((await world.pages('--text')).map(({ url, text }) => [new URL(url).pathname, text]));
  for (const path of paths) expect(texts.get(path)).toContain(path.startsWith('/leaves') ? path : `${path} ,.`);
});

test.concurrent('a page and all that it loads go through the proxy and into the store', async ({
  world,
  onTestFinished,
}) => {
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env);
  const proxy = await httpProxy({ onTestFinished });
  const site = await world.site({
    '/': shell(`fetch('/data').then((reply) => reply.text()).then((text) => { ${show('text')} })`),
    '/data': plain('high tide'),
  });
  await world.crawl(`${site.url} --name r --render auto --proxy ${proxy.url} --store s3://pages/p --timeout 60s`);
  expect(await world.pages('r --text')).toMatchObject([{ rendered: true, text: expect.stringContaining('high tide') }]);
  expect(proxy.requests).toHaveLength(site.log.length);
  expect(site.paths()).toEqual(['/', '/data']);
  expect([...s3.objects.keys()].some((key) => key.endsWith('.warc.gz'))).toBe(true);
});
