// Traps beside the other features: a verdict must still fall, and must still spare the honest pages.
import { expect } from 'vitest';
import { descendants } from '../support/cluster.ts';
import { links, plain, redirect } from '../support/site.ts';
import { softNotFound } from '../support/trap-sites.ts';
import { test } from '../support/world.ts';

const numbered = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at + 100}`);
const REPLIES = numbered('/post?reply=', 150);

test.concurrent('behind a login, with rules and through a kill -9', async ({ world }) => {
  const parts = numbered('/part?id=', 150);
  let run;
  let requests = 0;
  const pageAt = (path) => {
    if (path === '/') return links('/post', '/gone/', ...parts);
    if (path.startsWith('/post')) return links(...REPLIES);
    // Only a rule can tell one part from another.
    return path.startsWith('/part') ? `<meta name="stock" content="${path.slice(-3)}">` : softNotFound(path);
  };
  const site = await world.site({
    '/login': ({ method }) =>
      method === 'POST'
        ? redirect('/', 303, { 'set-cookie': 's=1' })
        : '<form method="post"><input name="user"><input type="password" name="p"></form>',
    '*': ({ path, headers }) => {
      if (++requests === 170) for (const pid of [run.pid, ...descendants(run.pid)]) process.kill(pid, 'SIGKILL');
      if (headers.cookie !== 's=1') return redirect('/login');
      return `${pageAt(path)}<a class="me" href="/logout?_wpnonce=${crypto.randomUUID()}">Log out</a>`;
    },
  });
  world.env.SECRET = 'x';
  const options = {
    name: 't',
    seeds: [site.url],
    login: { url: `${site.origin}/login`, fields: { user: 'a', p: `\${SECRET}` }, success: '.me' },
    rules: [{ match: '/part*', fields: { stock: { select: 'meta[name=stock]', attr: 'content' } } }],
    unmatched: 'follow',
  };
  world.write('t.json', JSON.stringify(options));
  run = world.start('crawl --config t.json --workers 1 --delay 0 --no-index');
  expect((await run.ended).code, run.stderr).toBe('SIGKILL');

  const status = await world.crawl('--config t.json');
  expect(status.traps.map(({ shape }) => shape).sort()).toEqual(['/**', '/post?reply']);
  expect((await world.pages()).filter(({ fields }) => fields?.stock)).toHaveLength(parts.length);
  const skipped = await world.pages('--reason trap');
  expect(skipped).toHaveLength(status.reasons.skipped.trap);
  const skippedReplies = skipped.map(({ url }) => url.replace(site.origin, '')).filter((url) => REPLIES.includes(url));
  expect(skippedReplies.length).toBeGreaterThan(75);
  expect(REPLIES.filter((path) => site.count(path) === 0 && !skippedReplies.includes(path))).toEqual([]);
});

test.concurrent('with --render auto, pages are compared as the browser shows them', async ({ world }) => {
  const items = numbered('/item?id=', 60);
  const replies = REPLIES.slice(0, 60);
  const shell = (code) => `<!doctype html><title>Loading</title><div id="app"></div><script>${code}</script>`;
  const site = await world.site({
    '/': links('/post', ...items),
    '*': ({ path }) =>
      path.startsWith('/item')
        ? shell(
            `app.innerHTML = '<h1>Item</h1>' + ('<p>Item ' + location.search.slice(4) + ' is for sale.</p>').repeat(20)`,
          )
        : shell(`app.innerHTML = ${JSON.stringify(links(...replies))}`),
  });
  const status = await world.crawl(`${site.url} --render auto --timeout 60s`);
  expect(status.traps).toMatchObject([{ shape: '/post?reply' }]);
  expect((await world.pages()).filter(({ url, rendered }) => rendered && url.includes('/item'))).toHaveLength(60);
});

test.concurrent('a crawl that ended early names the option that lets it go on', async ({ world }) => {
  const site = await world.site({
    '/robots.txt': plain('User-agent: *\nDisallow: /closed'),
    '/docs/': links('/closed/1', '/blog/1'),
    '/': links('/closed/1', '/blog/1'),
    '*': links(),
  });
  const adviceFor = async (flags) => (await world.ok(`crawl ${flags} --delay 0 --workers 1 --no-index`)).stderr;
  expect(await adviceFor(`${site.origin}/docs/ --scope prefix --name a`)).toContain('add --fresh --scope host');
  const advice = await adviceFor(`${site.url} --name b --include /closed/*`);
  expect(advice).toContain(`add --fresh --ignore-robots ${site.host}`);
  expect(advice).toContain('1 link matching no --include');
});
