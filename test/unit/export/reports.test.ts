import { expect, test } from 'vitest';
import * as brokenLinksFormat from '../../../libs/export/broken-links.ts';
import { diffCrawls } from '../../../libs/export/diff/index.ts';
import { brokenLinks } from '../../../libs/export/link-check/index.ts';
import * as seedsFormat from '../../../libs/export/seeds.ts';
import { storeSeeds } from '../../../libs/storage/index.ts';
import { storedCrawl, storePages } from '../../support/stored.ts';

const at = (path) => `https://a.test/${path}`;
const page = (url, more = {}) => ({ url, body: 'text', ...more });
const moved = (url, location, more = {}) => page(url, { status: 301, location, ...more });
const failed = (url, reason, more = {}) => ({ url, outcome: 'failed', reason, ...more });
const respelt = (url, location) => ({ url, outcome: 'skipped', reason: 'next-spelling', location });

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

async function linesOf(format, folder, options = {}) {
  return (await all(format.write({ folder, options, count() {} }))).join('').trim().split('\n');
}

test('links are judged at the end of their redirects, and outside refusals are unverified', async () => {
  const outside = (url, more) => ({ url, outcome: 'fetched', external: true, ...more });
  const targets = [
    page(at('fine')),
    page(at('missing'), { status: 404, body: '<a href="/secret">on an error page</a>' }),
    page(at('secret'), { status: 403 }),
    failed(at('down'), 'server-error', { status: 500 }),
    { url: at('barred'), reason: 'robots' },
    moved(at('old'), at('older')),
    moved(at('older'), at('missing')),
    moved(at('good'), at('fine')),
    moved(at('round'), at('round')),
    moved(at('out'), at('o403')),
    ...[200, 401, 403, 404, 999].map((status) => outside(at(`o${status}`), { status })),
    outside(at('o429'), { outcome: 'failed', reason: 'throttled', status: 429 }),
    outside(at('orobots'), { outcome: 'skipped', reason: 'robots' }),
    outside(at('odead'), { outcome: 'failed', reason: 'no-such-host' }),
    failed(at('mended'), 'timeout'),
  ];
  const body = `${targets.map(({ url }) => `<a href="${url}#part">x</a>`).join('')}<a href="/never">x</a>`;
  const folder = await storedCrawl([{ url: at(''), body }, ...targets]);
  await storePages(folder, [page(at('mended'))]);
  const rows = `missing,x,404,http-error secret,x,403,http-error down,x,500,server-error old,x,404,http-error
    older,x,404,http-error round,x,,redirect-loop out,x,403,unverified o401,x,401,unverified o403,x,403,unverified
    o404,x,404,http-error o999,x,999,unverified o429,x,429,unverified orobots,x,,unverified odead,x,,no-such-host`;
  expect(await linesOf(brokenLinksFormat, folder)).toEqual([
    'from,to,anchor,status,reason',
    ...rows.split(/\s+/).map((row) => `${at('')},${at(row)}`),
  ]);
});

test('assets count where the crawl fetched them, and a broken seed is listed once', async () => {
  const folder = await storedCrawl([
    { url: at(''), body: '<img src="/logo.png">' },
    page(at('logo.png'), { status: 404 }),
    failed('https://b.test/', 'timeout'),
    respelt('https://c.test/', 'http://c.test/'),
    page('http://c.test/', { seed: 'https://c.test/' }),
  ]);
  await storeSeeds(
    folder,
    ['a', 'b', 'b', 'c'].map((name) => ({ typed: name, url: `https://${name}.test/`, bare: true })),
  );
  const seed = { from: '', to: 'https://b.test/', anchor: '', status: null, reason: 'timeout', verdict: 'broken' };
  expect(await all(brokenLinks(folder))).toEqual([seed]);
  await folder.put('crawl.yaml', 'assets: true\n');
  expect(await all(brokenLinks(folder))).toMatchObject([seed, { from: at(''), to: at('logo.png'), status: 404 }]);
});

test('the seeds export accounts for every row', async () => {
  const root = (name) => `https://${name}.test/`;
  const folder = await storedCrawl([
    page(root('a')),
    ...[{}, { type: 'image/png' }, { status: 404 }, { external: true }].map((more, n) =>
      page(at(n), { seed: root('a'), depth: 1, ...more }),
    ),
    moved(at('old'), at(0), { seed: root('a'), depth: 1 }),
    moved(root('b'), at('old')),
    respelt(root('c'), 'http://c.test/'),
    respelt('http://c.test/', root('www.c')),
    moved(root('www.c'), `${root('www.c')}en`, { seed: root('c') }),
    page(`${root('www.c')}en`, { seed: root('c') }),
    failed(root('dead'), 'no-such-host'),
    moved(root('half'), root('later')),
    moved(root('barred'), root('blocked')),
    { url: root('blocked'), kind: 'refusal', reason: 'blocked' },
    moved(root('loop'), root('loop')),
    page(root('map'), { kind: 'sitemap' }),
    respelt(root('twin'), root('www.twin')),
    page(root('www.twin')),
  ]);
  const row = (name) => ({ typed: name, url: root(name), bare: true });
  await storeSeeds(folder, [row('a'), { typed: '=1', problem: 'No URL.' }, row('a')]);
  await storeSeeds(folder, 'b c dead new half barred loop map twin'.split(' ').map(row));
  expect(await linesOf(seedsFormat, folder)).toEqual([
    'input,url,outcome,reason,status,pages',
    'a,https://a.test/,fetched,,200,2',
    "'=1,,invalid,No URL.,,0",
    'a,https://a.test/,fetched,,200,2',
    'b,https://a.test/0,fetched,,200,0',
    'c,https://www.c.test/en,fetched,,200,1',
    'dead,https://dead.test/,failed,no-such-host,,0',
    'new,https://new.test/,waiting,,,0',
    'half,https://later.test/,waiting,,,0',
    'barred,https://blocked.test/,skipped,blocked,,0',
    'loop,https://loop.test/,failed,redirect-loop,301,0',
    'map,https://map.test/,fetched,,200,0',
    'twin,https://www.twin.test/,fetched,,200,0',
  ]);
  await expect(linesOf(seedsFormat, folder, { format: 'seeds', status: ['200'] })).rejects.toThrow(
    '--status does not apply',
  );
});

test('a diff names what was added, changed and gone, and what is not known', async () => {
  const same = Array.from({ length: 2000 }, (_, n) => ({
    url: at(n),
    outcome: 'fetched',
    status: 200,
    digest: `d${n}`,
  }));
  const earlier = await storedCrawl([
    ...same,
    ...'zipped edited deleted moved down barred unasked'.split(' ').map((path) => page(at(path))),
    page(at('back'), { status: 404 }),
    page(at('outside'), { external: true }),
  ]);
  const later = await storedCrawl([
    ...same,
    page(at('zipped?utm_source=x'), { gzip: true }),
    page(at('edited'), { body: 'other' }),
    page(at('deleted'), { status: 410 }),
    moved(at('moved'), at('new')),
    page(at('new')),
    page(at('back')),
    page(at('never'), { status: 404 }),
    page(at('checked'), { external: true }),
    failed(at('down'), 'throttled', { status: 429 }),
    { url: at('barred'), reason: 'robots' },
  ]);
  const changes = (await all(diffCrawls(earlier, later))).map(
    ({ change, url }) => `${change} ${url.slice(at('').length)}`,
  );
  expect(changes.join()).toBe(
    'changed edited,gone deleted,gone moved,added new,added back,unknown down,unknown barred,unknown unasked',
  );
});
