// Small sites, each with a habit that trips crawlers. One crawl takes them all.
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { certificate } from '../support/certificate.ts';
import { warcRecords } from '../support/cluster.ts';
import { links, plain, redirect } from '../support/site.ts';
import { World } from '../support/world.ts';

const world = new World();
const xml = (body) => ({ headers: { 'content-type': 'application/xml' }, body });
const urlset = (...urls) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;
const hasCookie = ({ headers }) => headers.cookie === 'ok=1';
const setCookie = { 'set-cookie': 'ok=1; Path=/' };

/** `paths` is every request that the site must get but for robots.txt, repeats too; `other` is a host that is no seed. */
const cases = {
  'spellings of one URL are fetched once, and different URLs each': ({ self }) => ({
    routes: {
      '/': links('/~a', '/%7Ea#x', `${self.toUpperCase()}/~a?utm_source=x`, '/~a/', '/~A', '/q?b=1&a=2', '/q?a=2&b=1'),
    },
    paths: ['/', '/~a', '/~a/', '/~A', '/q?b=1&a=2', '/q?a=2&b=1'],
  }),
  'a Refresh header is a link, and a page needs no Content-Type': () => ({
    routes: {
      '/': { headers: { refresh: '0; url=/next' }, body: '' },
      '/next': ({ response }) => void response.end('<html><a href="/last">x</a>'),
    },
    paths: ['/', '/next', '/last'],
  }),
  'nofollow is obeyed and noindex recorded, and another page may still lead there': () => ({
    routes: {
      '/': links('/meta', '/header', '/error', '/one'),
      '/meta': `<meta name=robots content="none">${links('/a', '/shared')}`,
      '/header': { headers: { 'x-robots-tag': 'nofollow' }, body: links('/b') },
      '/error': { status: 404, body: links('c') },
      '/one': links('/two'),
      '/two': links('/shared'),
    },
    paths: ['/', '/meta', '/header', '/error', '/one', '/two', '/shared'],
    records: {
      '/meta': { noindex: true, nofollow: true },
      '/a': { reason: 'nofollow' },
      '/c': { reason: 'on-error-page' },
      '/shared': { outcome: 'fetched' },
    },
  }),
  'a redirect that sets a cookie and comes back supersedes its first record': () => ({
    routes: {
      '/': (request) => (hasCookie(request) ? links('/inside') : redirect('/gate')),
      '/gate': redirect('/', 302, setCookie),
    },
    paths: ['/', '/gate', '/', '/inside'],
    records: { '/': { status: 200, title: 'links' }, '/gate': { status: 302 } },
  }),
  'a redirect that strips a parameter reaches the page': () => ({
    routes: { '/': links('/p?utm_source=x'), '/p?utm_source=x': redirect('/p', 301), '/p': links('/last') },
    paths: ['/', '/p?utm_source=x', '/p', '/last'],
    records: { '/p': { status: 200 } },
  }),
  'a redirect loop is a named failure': () => ({
    routes: { '/': links('/loop'), '/loop': redirect('/loop') },
    paths: ['/', '/loop', '/loop', '/loop'],
    records: { '/loop': { outcome: 'failed', reason: 'redirect-loop', status: 302 } },
  }),
  'a chain has twenty hops at most': () => ({
    routes: { '/': links('/0'), '*': ({ path }) => redirect(`/${Number(path.slice(1)) + 1}`) },
    paths: ['/', ...Array.from({ length: 21 }, (_, hop) => `/${hop}`)],
    records: { '/20': { reason: 'too-many-redirects' } },
  }),
  'each hop passes the scope and robots.txt': ({ other }) => ({
    routes: {
      '/robots.txt': plain('User-agent: *\nDisallow: /no'),
      '/': links('/out', '/in'),
      '/out': redirect(`${other}/x`),
      '/in': redirect('/no'),
    },
    paths: ['/', '/out', '/in'],
    records: { '/no': { reason: 'robots', detail: 'Disallow: /no' } },
  }),
  'a seed that moves to a front page brings in that host': ({ other }) => ({
    routes: { '/': redirect(`${other}/index.html`, 301) },
    otherRoutes: { '/index.html': links('/any/page') },
    paths: ['/'],
    otherPaths: ['/index.html', '/any/page'],
  }),
  "a seed that moves into another's site brings in only that prefix": ({ other }) => ({
    seed: '/shop',
    routes: { '/shop': redirect(`${other}/shop/ours`, 301) },
    otherRoutes: { '/shop/ours': links('/shop/ours/1', '/shop/theirs', '/') },
    paths: ['/shop'],
    otherPaths: ['/shop/ours', '/shop/ours/1'],
  }),
  'a front page that moves to a deep page brings in its first segment': ({ other }) => ({
    routes: { '/': redirect(`${other}/en/home`, 301) },
    otherRoutes: { '/en/home': links('/en/contact', '/theirs') },
    paths: ['/'],
    otherPaths: ['/en/home', '/en/contact'],
  }),
  'sitemaps that are listed as pages are read, whatever their names': ({ self }) => {
    const listing = (...paths) => ({
      headers: { 'content-type': 'application/xml' },
      body: `<urlset>${paths.map((path) => `<url><loc>${self}${path}</loc></url>`).join('')}</urlset>`,
    });
    return {
      routes: {
        '/robots.txt': plain(`Sitemap: ${self}/all.xml`),
        '/all.xml': listing('/sitemap-news.xml', '/list?part=2'),
        '/sitemap-news.xml': listing('/news'),
        '/list?part=2': listing('/shop'),
      },
      paths: ['/', '/all.xml', '/sitemap-news.xml', '/list?part=2', '/news', '/shop'],
    };
  },
  'a record has the canonical of its page, or else of its header': ({ self }) => ({
    routes: {
      '/': { headers: { link: '</b>; rel=canonical' }, body: '<link rel=canonical href=/a>' },
      '/a': { headers: { link: '</b>; rel=canonical', 'content-type': 'text/plain' }, body: 'text' },
    },
    paths: ['/', '/a'],
    records: { '/': { canonical: `${self}/a` }, '/a': { canonical: `${self}/b` } },
  }),
  'a bot check that passes by itself is waited out': () => ({
    routes: {
      '/': ({ earlier }) => (earlier ? links('/in') : { status: 403, headers: { 'cf-mitigated': 'challenge' } }),
    },
    paths: ['/', '/', '/in'],
  }),
  "robots.txt may redirect to another host, whose rules are then this one's": ({ other }) => ({
    routes: { '/robots.txt': redirect(`${other}/rules.txt`), '/': links('/no', '/yes') },
    otherRoutes: { '/rules.txt': plain('User-agent: weft\nDisallow: /no') },
    paths: ['/', '/yes'],
    otherPaths: ['/rules.txt'],
  }),
  'a robots.txt that is forbidden allows all': () => ({
    routes: { '/robots.txt': { status: 403, body: 'User-agent: *\nDisallow: /' }, '/': links('/a') },
    paths: ['/', '/a'],
  }),
  'URLs wait while robots.txt is unreachable': () => ({
    routes: {
      '/robots.txt': ({ earlier }) => (earlier < 1 ? { status: 500 } : plain('User-agent: *\nDisallow: /no')),
      '/': links('/no', '/yes'),
    },
    paths: ['/', '/yes'],
  }),
  'a host that asks for too long a delay is skipped': () => ({
    routes: { '/robots.txt': plain('User-agent: *\nCrawl-delay: 61') },
    paths: [],
    records: { '/': { outcome: 'skipped', reason: 'crawl-delay' } },
  }),
  'sitemaps are read, also from another host, and are not pages': ({ self, other }) => ({
    routes: {
      '/robots.txt': plain(`Sitemap: ${other}/index.xml\nSitemap: ${self}/map`),
      '/': links(),
      '/pages.xml.gz': { body: gzipSync(urlset(`${self}/orphan`, `${other}/not-ours`)) },
      '/map': redirect('/list'),
      '/list': plain(`${self}/listed\n`),
    },
    otherRoutes: {
      '/index.xml': xml(`<sitemapindex><sitemap><loc>${self}/pages.xml.gz</loc></sitemap></sitemapindex>`),
    },
    paths: ['/', '/pages.xml.gz', '/orphan', '/map', '/list', '/listed'],
    otherPaths: ['/index.xml'],
    records: { '/orphan': { depth: 1, via: `${self}/pages.xml.gz` }, '/pages.xml.gz': undefined },
  }),
  'a sitemap that redirects to a page does not use that page up': ({ self }) => ({
    routes: {
      '/robots.txt': plain(`Sitemap: ${self}/sitemap.xml`),
      '/sitemap.xml': redirect('/home'),
      '/': links('/one'),
      '/one': links('/home'),
      '/home': links('/last'),
    },
    paths: ['/', '/sitemap.xml', '/home', '/one', '/home', '/last'],
  }),
  'a seed may be a feed': ({ self }) => ({
    seed: '/feed',
    routes: {
      '/feed': xml(`<?xml version="1.0"?><rss><channel><item><link>${self}/post</link></item></channel></rss>`),
    },
    paths: ['/feed', '/post'],
  }),
  'a body over the limit, or cut short at every try, is kept and its links are followed': () => ({
    routes: {
      '/': links('/long', '/bomb', '/cut'),
      '/long': links('/1') + ' '.repeat(300_000),
      '/bomb': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(links('/2') + ' '.repeat(20_000_000)) },
      '/cut': ({ response }) => {
        response.writeHead(200, { 'content-type': 'text/html', 'content-length': 9999 });
        response.write(links('/3'), () => response.socket.end());
      },
    },
    paths: ['/', '/long', '/bomb', '/cut', '/cut', '/1', '/2', '/3'],
    records: {
      '/long': { truncated: true, bytes: 200_000 },
      '/bomb': { truncated: true },
      '/cut': { truncated: true },
    },
  }),
  'a page with thousands of links loses none': () => ({
    routes: { '/': `${Array.from({ length: 9000 }, (_, at) => `<a href=//x/${at}>`).join('')}<a href=/last>` },
    paths: ['/', '/last'],
  }),
  'declared UTF-8 that is not gives way, and the record says so': () => ({
    routes: {
      '/': {
        headers: { 'content-type': 'text/html; charset=utf-8' },
        body: Buffer.from('<meta charset=windows-1251><title>\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0</title>', 'latin1'),
      },
    },
    paths: ['/'],
    records: { '/': { title: 'Привет, мир', charset: 'windows-1251', declaredCharset: 'utf-8' } },
  }),
  'traps are cut, each by its rule': () => ({
    routes: {
      '/': links(
        `/${'x'.repeat(5000)}`,
        `/${Array.from({ length: 40 }, (_, at) => `s${at}`).join('/')}`,
        `/?${'a=1&'.repeat(50)}`,
        '/a/',
      ),
      '*': links('a/'),
    },
    paths: ['/', '/a/', '/a/a/', '/a/a/a/'],
    records: {
      '/a/a/a/a/': { reason: 'repeating-segments' },
      [`/?${'a=1&'.repeat(50)}`]: { reason: 'too-many-parameters' },
    },
  }),
  'an error is tried again, and one that lasts is failed with its response': () => ({
    routes: {
      '/': links('/once', '/reset', '/always'),
      '/once': ({ earlier }) => (earlier < 1 ? { status: 502 } : links('/1')),
      '/reset': ({ earlier, response }) => (earlier < 1 ? void response.socket.resetAndDestroy() : links('/2')),
      '/always': { status: 500 },
    },
    paths: ['/', '/once', '/once', '/1', '/reset', '/reset', '/2', '/always', '/always'],
    records: { '/always': { outcome: 'failed', reason: 'server-error', status: 500 } },
  }),
};

const crawled = {};
let status;
let pages;
let secure;

beforeAll(async () => {
  const seeds = [];
  for (const [name, define] of Object.entries(cases)) {
    const [site, other] = [await world.site({}), await world.site({})];
    const { routes, otherRoutes, seed = '/', ...expected } = define({ self: site.origin, other: other.origin });
    site.routes = { '*': links(), ...routes };
    other.routes = { '*': links(), ...otherRoutes };
    crawled[name] = { site, other, ...expected };
    seeds.push(site.origin + seed);
  }
  secure = await Promise.all([0, 1].map(() => world.site({ '/': links() }, { tls: certificate })));
  const flags = `--name sites --retries 1 --max-body-size 200kB --allow-private 127.0.0.0/8 --insecure ${secure[1].host}`;
  status = await world.crawl([...seeds, ...secure.map(({ url }) => url), ...flags.split(' ')]);
  pages = await world.pages('--skipped');
});

afterAll(() => world.close());

const recordOf = (url) => pages.find((page) => page.url === url);

test.each(Object.keys(cases))('%s', (name) => {
  const { site, other, paths, otherPaths = [], records = {} } = crawled[name];
  expect(site.paths()).toEqual(paths.toSorted());
  expect(other.paths()).toEqual(otherPaths.toSorted());
  for (const [path, record] of Object.entries(records)) {
    if (record) expect(recordOf(site.origin + path)).toMatchObject(record);
    else expect(recordOf(site.origin + path)).toBeUndefined();
  }
});

test('a bad certificate is a named failure, unless its host is --insecure', () => {
  expect(secure.map(({ url }) => recordOf(url))).toMatchObject([{ reason: 'bad-certificate' }, { status: 200 }]);
});

test('the counters equal the export, which has each URL once', () => {
  const count = (wanted) => pages.filter(({ outcome }) => outcome === wanted).length;
  expect(status).toMatchObject({ fetched: count('fetched'), failed: count('failed'), skipped: count('skipped') });
  expect(new Set(pages.map(({ url }) => url)).size).toBe(pages.length);
});

test('the WARC marks the bodies that were cut', async () => {
  const records = await warcRecords(world.path('crawls/sites'));
  const cut = records.filter(({ header }) => header('WARC-Truncated'));
  expect(cut.map(({ url, header }) => [new URL(url).pathname, header('WARC-Truncated')]).sort()).toEqual([
    ['/cut', 'disconnect'],
    ['/long', 'length'],
  ]);
});
