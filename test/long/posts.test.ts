import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { plain, redirect } from '../support/site.ts';
import { test } from '../support/world.ts';

const json = (value, headers = {}) => ({
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

const RULES = `
rules:
  - match: /
    fields: { terms: { select: li, all: true }, essay: p }
    enqueue:
      - { url: /search, json: { q: "{terms}" } }
      - { url: /search, form: { essay: "{essay}" } }
      - { url: /flaky, form: { q: "{terms}" } }
      - { url: /moved, form: { q: kept } }
      - { url: /done, form: { q: dropped } }
      - { url: /forbidden, form: { q: x } }
      - { url: ELSEWHERE, form: { q: x } }
  - match: /search
    fields: { q: $.q, cursor: $.cursor, gone: $.gone }
    next: { url: /search, json: { q: "{q}", after: "{cursor}" } }
  - match: /never
`;

test.concurrent('POSTs go through the seen set, robots.txt, redirects, retries, the archive and a baseline', async ({
  world,
}) => {
  const seen = [];
  let isFlaky = true;
  const site = await world.site({
    '/robots.txt': plain('User-agent: *\nDisallow: /forbidden'),
    '/': `<li>a<li>b<li>a</li><p>${'long '.repeat(4000)}`,
    '*': async ({ method, path, headers, incoming }) => {
      const body = await text(incoming);
      seen.push(`${method} ${path} ${body}${headers['if-none-match'] ?? ''}`.trim());
      if (path === '/moved') return redirect('/new', 307);
      if (path === '/done') return redirect('/result', 303);
      if (path === '/flaky' && isFlaky) return { status: 500 };
      const { q, after } = headers['content-type'] === 'application/json' ? JSON.parse(body) : {};
      return json({ q, cursor: after ? null : 2 }, method === 'POST' ? { etag: '"1"' } : {});
    },
  });
  const elsewhere = await world.site({});
  world.write('crawl.yaml', RULES.replace('ELSEWHERE', elsewhere.url));
  const crawl = (flags) => world.crawl(`${site.url} --config crawl.yaml --external check ${flags}`);
  const requests = [
    'GET /result',
    'POST /done q=dropped',
    'POST /flaky q=a',
    'POST /flaky q=b',
    'POST /moved q=kept',
    'POST /new q=kept',
    'POST /search {"q":"a","after":2}',
    'POST /search {"q":"a"}',
    'POST /search {"q":"b","after":2}',
    'POST /search {"q":"b"}',
  ];
  const { rules } = await crawl('--name one --retries 0');
  expect(seen.splice(0).sort()).toEqual(requests);
  expect(elsewhere.log).toEqual([]);
  expect(rules).toEqual({
    unmatchedRules: ['/never'],
    emptyFields: [{ rule: '/search', field: 'gone', pages: 4 }],
    unreadValues: [],
  });
  const skipped = (await world.pages('one --skipped')).filter(({ outcome }) => outcome === 'skipped');
  expect(skipped.map(({ reason }) => reason).sort()).toEqual(['body-too-long', 'out-of-scope', 'robots']);

  const { stdout: why } = await world.ok(`why one ${site.origin}/flaky`);
  expect(why).toMatch(/POSTs to it +2\n +server-error: q=a\n +server-error: q=b/);
  await world.ok('export one --format warc --out one.warc');
  expect(world.read('one.warc')).toMatch(/POST \/new HTTP\/1.1\r\n(.+\r\n)+\r\nq=kept\r\n\r\nWARC/);

  isFlaky = false;
  await world.ok('retry one');
  await crawl('--name one');
  expect(seen.splice(0).sort()).toEqual(['POST /flaky q=a', 'POST /flaky q=b']);

  await crawl('--name two --baseline one --max-pages-per-seed 50');
  expect(seen.splice(0).sort()).toEqual(requests);
  expect((await world.pages('two --include /search')).filter(({ original }) => original)).toHaveLength(4);

  world.write('none.yaml', 'rules: []');
  await world.crawl(`${site.url} --name plain --baseline one --config none.yaml`);
  expect(seen.splice(0)).toEqual(['GET /result']);

  const { stdout } = await world.ok(['try', `${site.origin}/search`, '--config', 'crawl.yaml', '--post', '{"q":"c"}']);
  expect(stdout).toContain(`follow  POST ${site.origin}/search {"q":"c","after":2}`);
});
