import { expect, test } from 'vitest';
import { brokenLinks } from '../../../libs/export/link-check/index.ts';
import { storedCrawl } from '../../support/stored.ts';

const at = (path) => `https://a.test/${path}`;
const page = (path, body, more = {}) => ({ url: at(path), body, ...more });
const moved = (path, to, fragment = '') =>
  page(path, '', { status: 301, location: at(to), received: `Location: /${to}${fragment}\r\n` });
const linking = (hrefs) => hrefs.map((href) => `<a href="${href}">x</a>`).join('');

async function findings(folder, options = {}) {
  const found = [];
  for await (const { from, to, reason, verdict } of brokenLinks(folder, options))
    found.push(`${verdict} ${reason} ${to} on ${from}`.replaceAll(at(''), '/'));
  return found;
}

test('fragments are resolved as a browser resolves them', async () => {
  const good = `#own #top #TOP # guide#setup guide#old guide#café guide#caf%C3%A9 guide#50%25 guide#a%20b guide#whole
    guide#:~:text=tide guide#setup:~:text=tide guide#/route guide#!route guide#shape moved#setup aimed#anything
    paper#page=2 never#asked mailto:a@a.test#x cdn-cgi/l/email-protection#1a7b`.split(/\s+/);
  const bad =
    '#lost guide#Setup guide#field guide#inert guide#quoted guide#gone:~:text=a moved#gone astray#setup'.split(' ');
  const folder = await storedCrawl([
    page('', `<meta charset=utf-8><p id=own>${linking([...good, ...bad, ...bad, 'stub#a', 'shell#a'])}`),
    page(
      'guide',
      `<meta charset=utf-8><body id=whole><h2 id=setup></h2><a name=old></a><p id="caf&eacute;"><p id="50%25"><p id="a b">
      <svg><g id=shape /></svg><input name=field><template><p id=inert></template><!-- <p id=quoted> -->`,
    ),
    moved('moved', 'guide'),
    moved('aimed', 'guide', '#setup'),
    moved('astray', 'guide', '#gone'),
    page('paper', 'text', { type: 'text/plain' }),
    page('stub', '<meta http-equiv=refresh content="0; url=guide">'),
    page('shell', '<div id=app></div>', { needsBrowser: true }),
    page('cdn-cgi/l/email-protection', '', { status: 404 }),
  ]);
  expect(await findings(folder)).toEqual([]);
  await folder.put('crawl.yaml', 'failOn:\n  - broken-anchors\n');
  expect(await findings(folder)).toEqual([
    ...bad.map((href) => `broken missing-anchor /${href} on /`),
    'unverified missing-anchor /stub#a on /',
    'unverified missing-anchor /shell#a on /',
  ]);
});

test('what only a sitemap or a style sheet names is checked, and an outside bot check is unverified', async () => {
  const urlset = (path) => `<urlset><url><loc>${at(path)}</loc></url></urlset>`;
  const folder = await storedCrawl([
    page('', linking(['walled'])),
    page('map.xml', urlset('old'), { kind: 'sitemap', type: 'text/xml' }),
    page('more', urlset('stale'), { type: 'application/xml' }),
    page('site.css', 'p { background: url(lost.png) }', { type: 'text/css' }),
    moved('old', 'stale'),
    ...['stale', 'lost.png'].map((path) => page(path, '', { status: 404 })),
    { url: at('walled'), outcome: 'failed', reason: 'bot-check', external: true },
  ]);
  await folder.put('crawl.yaml', 'assets: true\n');
  expect(await findings(folder)).toEqual([
    'unverified bot-check /walled on /',
    'broken http-error /old on /map.xml',
    'broken http-error /stale on /more',
    'broken http-error /lost.png on /site.css',
  ]);
});
