// The sites of the stored crawls. Their addresses are in the stored URLs, so they are fixed.
import { gzipSync } from 'node:zlib';
import { links, plain, redirect } from '../support/site.ts';

export const PORT = 18_472;
/** A bare seed with this port is tried as HTTPS first, which its site does not speak. */
const HTTPS_FIRST_PORT = 8443;
export const JOURNAL_HOST = '127.7.251.1';

const page = (title, body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>${body}`;

const article = (bird) =>
  page(
    `The ${bird}`,
    `<main><h1>${bird}</h1><p>The ${bird} stands in the shallows at dawn and waits for fish.</p>
    <a class="kin" href="/birds/egret">egret</a></main>`,
  );

const tagged =
  (etag, body) =>
  ({ headers }) =>
    headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body };

export const JOURNAL_FILE = `
rules:
  - match: /birds/:bird
    fields: { heading: h1, kin: { select: .kin, all: true } }
    edges: { from: bird, to: kin }
`;

/** In its second edition one page has changed, one is gone and one is new. */
export const journal = (edition) => ({
  '/robots.txt': plain('User-agent: *\nDisallow: /private'),
  '/': links(
    ...['heron', 'copy', 'egret', 'stork', 'crane'].map((bird) => `/birds/${bird}`),
    ...['/zh', '/notes.txt', '/moved', '/broken', '/private', 'mailto:a@site.example'],
  ),
  '/birds/heron': tagged('"heron"', article('heron')),
  '/birds/copy': article('heron'),
  '/birds/egret': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(article('egret')) },
  '/birds/stork': edition === 1 ? article('stork') : `${article('white stork')}<a href="/birds/ibis">ibis</a>`,
  '/birds/crane': edition === 1 ? article('crane') : { status: 404 },
  '/birds/ibis': article('ibis'),
  '/zh': page('=苍鹭, "灰鹭"', '<p>如何配置防火墙</p>'),
  '/notes.txt': plain('A bittern was heard.'),
  '/moved': redirect('/birds/heron', 301),
  '/broken': { status: 500 },
});

const LOGIN_FORM = page('Log in', '<form method="post"><input name="user"><input type="password" name="word"></form>');

const forMembers = (route) => (request) => {
  if (!request.headers.cookie?.includes('session=first')) return redirect('/login');
  const body = typeof route === 'function' ? route(request) : route;
  return body && `${body}<b class="member">in</b>`;
};

const numbered = (count) => Array.from({ length: count }, (_, at) => `/${at + 1}`);

/**
 * A host for each rare thing that a stopped crawl can hold. Before the stop a `held` route never answers, which keeps
 * its URL waiting with all that it carries.
 */
function halfWayRoutes(isResumed) {
  const held = (route) => (isResumed ? route : () => undefined);
  return {
    login: {
      '/login': ({ method }) =>
        method === 'POST' ? redirect('/', 303, { 'set-cookie': 'session=first' }) : LOGIN_FORM,
      '/': forMembers(links('/account')),
      '/account': forMembers(held(page('Account', 'For members'))),
    },
    cookie: {
      '/': { headers: { 'set-cookie': 'visit=1' }, body: links('/again') },
      '/again': held(({ headers }) => page(`Cookie ${headers.cookie}`, '')),
    },
    paging: {
      '/': links('/list/waders'),
      '/list/waders': page('List', '<li>heron</li><a class="next" href="/more?page=2">next</a>'),
      '/more?page=2': held(page('List', '<li>egret</li><a class="next" href="/more?page=3">next</a>')),
      '/more?page=3': page('List', '<li>curlew</li>'),
    },
    chain: {
      '/': links('/round'),
      '/round': redirect('/about'),
      '/about': held(redirect('/round')),
    },
    retry: {
      '/': links('/flaky'),
      '/flaky': isResumed ? page('Mended', '') : { status: 500 },
    },
    failure: {
      '/': links('/loop', 'mailto:a@site.example'),
      '/loop': redirect('/loop'),
    },
    spares: {
      '/': links(...numbered(10)),
      '/1': held({ status: 404 }),
      '*': ({ path }) => (Number(path.slice(1)) <= 5 ? { status: 404 } : page(`Spare ${path}`, '')),
    },
    void: {
      '/': links(...numbered(5)),
      '/4': held(page('After the stop', '')),
      '*': page(isResumed ? 'After the stop' : 'Before the stop', ''),
    },
    bare: { '/': held(page('Bare', '')) },
    bareUntried: { '/': page('Bare and untried', '') },
  };
}

const HALF_WAY_NETWORKS = { private: '127.7.252', shared: '127.7.253' };

/** Serves the hosts of the crawl that is stopped on a `private` or a `shared` Redis, and gives them by name. */
export async function serveHalfWay(world, name, { isResumed }) {
  const sites = {};
  for (const [at, [role, routes]] of Object.entries(halfWayRoutes(isResumed)).entries()) {
    const port = role.startsWith('bare') ? HTTPS_FIRST_PORT : PORT;
    sites[role] = await world.site(routes, { host: `${HALF_WAY_NETWORKS[name]}.${at + 1}`, port });
  }
  return sites;
}

export const HALF_WAY_VARIABLES = { SITE_PASSWORD: 'open sesame' };

export const halfWayFile = (sites) => `
maxPagesPerSeed: 6
unmatched: follow
login:
  url: ${sites.login.origin}/login
  fields: { user: member, word: "\${SITE_PASSWORD}" }
  success: .member
rules:
  - match: /list/:topic
    fields: { bird: li }
    next: a.next
`;
