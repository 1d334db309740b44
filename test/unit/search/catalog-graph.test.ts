import { expect, test } from 'vitest';
import { referenceRank } from '../../support/captor.mjs';
import { at, capture, indexedCrawl, page, redirect } from '../../support/indexed.ts';

const urls = (pages) => pages.map(({ url }) => url).sort();

const site = () => [
  page('/', 'home', {
    links: ['/', '/docs/a', '/docs/a#top', '/old', '/older', '/loop', '/gone', 'https://b.test/', 'mailto:x@a.test'],
  }),
  page('/docs/a', 'a', { links: ['/?utm_source=x', '/docs/b', '/moved', '/unfetched', '/down'] }),
  page('/docs/b', 'b', { links: ['/old'] }),
  redirect('/older', '/old'),
  redirect('/old', '/docs/b'),
  redirect('/loop', '/loop2'),
  redirect('/loop2', '/loop'),
  redirect('/moved', '/gone'),
  page('/gone', 'not found', { status: 404 }),
  page('/orphan', 'not found', { status: 404 }),
  capture(at('/down'), null, { outcome: 'failed', reason: 'timeout' }),
  page('https://b.test/', 'other'),
];

function expectRanks(ranked, names, sources, targets) {
  const expected = referenceRank(names.length, sources, targets);
  expect(Object.fromEntries(ranked.map(({ id, rank }) => [id, rank]))).toEqual(
    Object.fromEntries(names.map((name, node) => [name, expect.closeTo(expected[node], 7)])),
  );
  expect(ranked).toEqual(ranked.toSorted((a, b) => b.rank - a.rank));
}

test('rank is over distinct links between successful pages, with redirects resolved and self-links dropped', async () => {
  const { catalog } = await indexedCrawl(site());
  const names = ['/', '/docs/a', '/docs/b', 'https://b.test/'].map(at);
  expectRanks(catalog.rank(), names, [0, 0, 0, 1, 1], [1, 2, 3, 0, 2]);
  expectRanks(catalog.rank({ graph: 'hosts' }), ['a.test', 'b.test'], [0], [1]);
  expect(catalog.rank({ top: 2 })).toEqual(catalog.rank().slice(0, 2));
});

test('a link counts once its target is fetched', async () => {
  const { catalog, indexer, write } = await indexedCrawl([page('/', 'home', { links: ['/later'] })]);
  expect(catalog.rank()).toEqual([{ id: at('/'), rank: 1 }]);
  expect(catalog.linksOut(at('/'))).toMatchObject([{ url: at('/later'), outcome: null }]);
  await write([page('/later', 'later')]);
  await indexer.catchUp();
  expectRanks(catalog.rank(), [at('/'), at('/later')], [0], [1]);
});

test('an empty index answers every question', async () => {
  const { catalog } = await indexedCrawl([]);
  const answers = [catalog.rank(), catalog.search('a'), [...catalog.duplicates()], catalog.linksIn('?')];
  expect(answers.flat()).toEqual([]);
  expect([catalog.placeAmongCopies('no url'), catalog.linkGraph()]).toEqual([undefined, { nodes: [], edges: [] }]);
});

test("a page's record, text and links are found by any spelling of its URL", async () => {
  const { catalog } = await indexedCrawl(site());
  expect(await catalog.page('HTTPS://A.test/docs/%61#x')).toMatchObject({
    record: { url: at('/docs/a'), status: 200, warc: { file: 'warc/w1-00001.warc.gz' } },
    text: 'a',
    linksIn: 1,
    linksOut: 5,
    copies: 0,
  });
  expect(urls(catalog.linksIn(at('/docs/b')))).toEqual(['/', '/docs/a', '/docs/b'].map(at));
  expect(catalog.linksOut(at('/'), { limit: 2, offset: 1 })).toEqual(catalog.linksOut(at('/')).slice(1, 3));
});

test('links are counted between hosts and between the sections of a host, where their redirects end', async () => {
  const { catalog } = await indexedCrawl(site());
  const edges = (graph) => graph.edges.map(({ from, to, links }) => `${from} ${to} ${links}`);
  expect(catalog.linkGraph().nodes).toEqual([
    { id: 'a.test', pages: 3, linksIn: 0, linksOut: 1, linksWithin: 11 },
    { id: 'b.test', pages: 1, linksIn: 1, linksOut: 0, linksWithin: 0 },
  ]);
  expect(edges(catalog.linkGraph())).toEqual(['a.test a.test 11', 'a.test b.test 1']);
  expect(edges(catalog.linkGraph({ limit: 1 }))).toEqual(['a.test a.test 11']);
  expect(edges(catalog.linkGraph({ host: 'a.test' }))).toEqual([
    '/docs/ / 4',
    '/ /docs/ 3',
    '/ / 2',
    '/docs/ /docs/ 2',
  ]);
  const docs = { id: '/docs/', pages: 2, linksIn: 3, linksOut: 4, linksWithin: 2 };
  expect(catalog.linkGraph({ host: 'a.test', limit: 1 }).nodes).toEqual([docs]);
});

test('two spellings of a URL are one link, and a page that is replaced takes its links out of the counts', async () => {
  const home = page('/', 'home', { links: ['/docs/a', '/docs/a?utm_source=x', '/blog/b'] });
  const { catalog, indexer, write } = await indexedCrawl([home]);
  expect(catalog.linkGraph().nodes).toMatchObject([{ id: 'a.test', pages: 1, linksWithin: 2 }]);
  await write([page('/', 'home', { links: ['/docs/a'] })]);
  await indexer.catchUp();
  expect(catalog.linkGraph().nodes).toMatchObject([{ id: 'a.test', pages: 1, linksWithin: 1 }]);
});
