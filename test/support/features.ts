import { links, plain, redirect } from './site.ts';

const PAGES = 20;
export const LIST_PAGES = 6;

function pageAt(path, other) {
  const [, section, number = '1'] = path.split('/');
  const at = Number(number);
  if (path === '/') return links('/p/1', '/list', '/moved', '/gone', '/a.zip', '/closed', `${other}/deep`, other);
  if (section === 'list')
    return `<li>item ${at}</li>${at < LIST_PAGES ? `<a class="next" href="/list/${at + 1}">on</a>` : ''}`;
  const children = [2 * at, 2 * at + 1].filter((child) => child <= PAGES).map((child) => `/p/${child}`);
  return `${links('/', ...children)}<img src="/${at % 3}.png">`;
}

/** A site with something for every feature, and a second one that it links to. */
export async function serveFeatures(world, needsLogin) {
  const other = await world.site({ '/': links('/near'), '/deep': links('/deeper'), '*': links() });
  const sessions = new Map();
  const served = { other, onRequest: () => {} };
  served.site = await world.site({
    '/robots.txt': plain('User-agent: *\nDisallow: /closed'),
    '/sitemap.xml': ({ headers }) => `<urlset><url><loc>http://${headers.host}/p/99</loc></url></urlset>`,
    '/login': ({ method }) => {
      if (method !== 'POST') return '<form method="post"><input name="user"><input type="password" name="p"></form>';
      const cookie = `s=${sessions.size}`;
      sessions.set(cookie, 15);
      return redirect('/', 303, { 'set-cookie': cookie });
    },
    '*': ({ path, headers }) => {
      served.onRequest();
      if (needsLogin) {
        // A session runs out several times in a crawl.
        if (!sessions.get(headers.cookie)) return redirect('/login');
        sessions.set(headers.cookie, sessions.get(headers.cookie) - 1);
      }
      if (path === '/moved') return redirect('/p/50');
      if (path === '/gone') return { status: 404, body: '<b class="me">me</b>' };
      if (headers['if-none-match']) return { status: 304 };
      if (/\.(png|zip)$/.test(path)) return { headers: { 'content-type': 'image/png', etag: '"1"' }, body: 'bytes' };
      return { headers: { etag: '"1"' }, body: `${pageAt(path, other.origin)}<b class="me">me</b>` };
    },
  });
  world.write('plugin.mjs', 'export const extract = (page) => ({ fields: { size: page.bytes.length } });');
  return served;
}

/**
 * What each feature adds to a crawl file. `atFirst` holds until the crawl has ended once, and is then lifted.
 * A baseline and an added seed are ways to the same result, so the calm crawl does without them.
 */
export const FEATURES = {
  login: ({ site }) => ({
    options: { login: { url: `${site.origin}/login`, fields: { user: 'a', p: `\${SECRET}` }, success: '.me' } },
  }),
  baseline: () => ({ hasBaseline: true }),
  paging: () => ({
    options: { unmatched: 'follow', rules: [{ match: '/list', fields: { item: 'li' }, next: 'a.next' }] },
  }),
  'seed limit': () => ({ options: { maxPagesPerSeed: 1000 }, atFirst: { maxPagesPerSeed: 7 } }),
  'page limit': () => ({ options: { maxPages: 1000 }, atFirst: { maxPages: 9 } }),
  assets: () => ({ options: { assets: true } }),
  'external check': () => ({ options: { external: 'check' } }),
  sitemaps: () => ({ options: { sitemaps: 'on' } }),
  'plug-in': () => ({ options: { plugins: './plugin.mjs' } }),
  exclude: () => ({ options: { exclude: '*.zip' } }),
  'added seed': ({ other }) => ({ addedSeed: other.url }),
};
