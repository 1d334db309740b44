import { expect } from 'vitest';
import { links, plain, redirect } from '../support/site.ts';
import { test } from '../support/world.ts';

const CREDENTIAL = ['--basic-auth', 'ada:secret'];
const asking = (href) => `<a href="${href}" onclick="return confirm('Sure?')">Go</a>`;
const posting = (href) => `<a href="${href}" data-method="delete" data-confirm="Sure?">Go</a>`;

test('no way into the queue leads to an action, and the summary, try and why say so', async ({ world }) => {
  const outside = await world.site({ '*': 'outside' });
  const site = await world.site({
    '/': [
      links('/orders/1/cancel', '/x?_wpnonce=5f2a91c0de', '/logout', '/moved', '/refreshing', '/ruled', '/second'),
      links(`${outside.origin}/x?csrf_token=abc123`, '/help/delete-account'),
      asking('/asked'),
      posting('/posts/1') + posting('/posts/2'),
      '<img src="/orders/2/cancel">',
    ].join(''),
    '/robots.txt': () => plain(`Sitemap: ${site.origin}/map.txt\nSitemap: ${site.origin}/map.xml?sesskey=abc123`),
    '/map.txt': () => plain(`${site.origin}/orders/3/cancel`),
    '/moved': redirect('/orders/4/cancel'),
    '/refreshing': { headers: { refresh: '0; url=/orders/5/cancel' }, body: 'soon' },
    '/ruled': `<b>6</b><p>${asking('/ruled-asked')}${posting('/ruled-posted')}</p><i>${links('/orders/7/cancel')}</i>`,
    '/second': links('/asked', '/posts/1'),
    '*': 'page',
  });
  const rules = [{ match: '/ruled', fields: { id: 'b' }, follow: 'p a', next: 'i a', enqueue: '/orders/{id}/cancel' }];
  world.write('plugin.mjs', "export default { extract: (page) => ({ links: [...page.links, '/orders/8/cancel'] }) };");
  const file = { seeds: [site.url], rules, unmatched: 'follow', plugins: ['./plugin.mjs'], assets: true };
  world.write('crawl.json', JSON.stringify({ ...file, name: 'shop', external: 'check' }));
  const flags = ['--config', 'crawl.json', ...CREDENTIAL];

  const summary = await world.crawl([...flags, '--workers', '2']);
  const read = ['/', '/help/delete-account', '/map.txt', '/moved', '/posts/1', '/refreshing', '/ruled', '/second'];
  expect(site.paths()).toEqual(read);
  expect(outside.paths()).toEqual([]);
  const details = Object.fromEntries(summary.actions.map(({ url, detail }) => [url.replace(site.origin, ''), detail]));
  expect(details).toMatchObject({
    '/asked': 'asks for confirmation: onclick',
    '/posts/2': 'asks for another method: data-method',
    '/x?_wpnonce=5f2a91c0de': 'anti-forgery token: _wpnonce',
    ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((id) => [`/orders/${id}/cancel`, 'command: cancel'])),
  });
  expect(details).not.toHaveProperty('/posts/1');
  expect(await world.pages('--reason action')).toHaveLength(summary.reasons.skipped.action);

  const again = await world.ok(['crawl', ...flags, '--no-index', '--log-format', 'text']);
  expect(again.stderr).toMatch(/Left alone.*\n.*http[\s\S]*export shop --reason action/);
  expect((await world.ok(['why', 'shop', `${site.origin}/asked`])).stdout).toMatch(/action[\s\S]*confirmation/);
  expect((await world.ok(['try', site.url, ...flags])).stdout).toMatch(/action \(command: cancel\) +\S+orders\/1/);
});

test('--follow-actions follows them, and a crawl that builds on that one does not', async ({ world }) => {
  const site = await world.site({
    '/': links('/orders/1/cancel', '/x?sesskey=abc123', '/logout') + asking('/asked') + posting('/posted'),
    '*': 'page',
  });
  const quiet = ['--delay', '0', '--no-index', '--workers', '1', ...CREDENTIAL];
  const first = await world.ok(['crawl', site.url, '--name', 'first', '--follow-actions', ...quiet]);
  expect(first.stderr).toContain('read-only account');
  expect(site.paths()).toEqual(['/', '/asked', '/orders/1/cancel', '/posted', '/x?sesskey=abc123']);

  site.log.length = 0;
  const flags = [site.url, '--name', 'second', '--baseline', 'first', ...CREDENTIAL];
  expect((await world.crawl(flags)).reasons.skipped.action).toBe(4);
  expect(site.paths()).toEqual(['/']);
});

test('with no credential only tokens are skipped, and a seed is fetched as it was typed', async ({ world }) => {
  const seed = '/?csrf=abc123';
  const site = await world.site({
    [seed]: links('/orders/1/cancel', '/x?csrf=abc123') + asking('/asked'),
    '*': 'page',
  });
  await world.crawl([site.origin + seed]);
  expect(site.paths()).toEqual([seed, '/asked', '/orders/1/cancel']);
});
