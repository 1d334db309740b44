import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { at, capture, page, prose } from '../../support/indexed.ts';
import { linkedCrawl } from './shared.ts';

const [chinese, cheap] = [...readFileSync('docs/opensearch.md', 'utf8').matchAll(/```json(.*?)```/gs)].map(
  ([, example]) => JSON.parse(example).query,
);

const pathsOf = (found) => found.map(({ url }) => new URL(url).pathname);

test('a query finds the same pages, with the same snippets, as in SQLite', async () => {
  const crawl = await linkedCrawl();
  const long = prose(1);
  await crawl.write([
    page('/heron', 'The grey heron stands still. <b>&lt;script&gt;</b> Café ＡＢＣ', { title: 'Birds' }),
    page('/titled', 'It is grey, this heron of ours.', { title: 'Heron' }),
    page('/code', 'Set max_connections, then call os.path.join() with $HOME+1.'),
    page('/zh', '如何配置防火墙。中华人民共和国的产品和服务。'),
    page('/ja', 'これはファイアウォールの設定です。東京都。'),
    page('/ko', '웹서버에서 abc 가나다'),
    page('/hidden', 'heron', { noindex: true }),
    page('/missing', 'heron', { status: 404 }),
    page('https://b.test/other', 'Another heron.'),
    page('/copy/of/it', `original ${long.join(' ')}`),
    page('/original', `original ${long.join(' ')}`),
    page('/near/to/it', `original ${long.slice(3).join(' ')}`),
  ]);
  await (await crawl.open()).catchUp();
  await (await crawl.indexer()).catchUp();
  const expected = {
    heron: ['/heron', '/other', '/titled'],
    '"grey heron"': ['/heron'],
    'GREY heron': ['/heron', '/titled'],
    'cafe abc script': ['/heron'],
    herons: [],
    'max_connections os.path home': ['/code'],
    connections_max: [],
    配置防火墙: ['/zh'],
    人民: ['/zh'],
    和服: [],
    京都: ['/ja'],
    ウォール: ['/ja'],
    서버: ['/ko'],
    웹: ['/ko'],
    '"abc 가"': ['/ko'],
    original: ['/original'],
    'heron OR title:* {"match_all":{}} \\': [],
    '*': [],
  };
  const comparable = (hits) => hits.map(({ score, ...hit }) => hit).sort((a, b) => (a.url < b.url ? -1 : 1));
  for (const [query, paths] of Object.entries(expected)) {
    const hits = await crawl.engine.search(query);
    expect(pathsOf(hits).sort(), query).toEqual(paths);
    expect(comparable(hits), query).toEqual(comparable(crawl.catalog().search(query)));
  }
  expect((await crawl.engine.search('original'))[0].copies).toBe(2);
  const herons = await crawl.engine.search('heron');
  expect(pathsOf(herons)[0]).toBe('/titled');
  expect(await crawl.engine.search('heron', { offset: 1, limit: 1 })).toEqual([herons[1]]);
  expect(pathsOf(await crawl.engine.search('heron', { host: 'B.test:443' }))).toEqual(['/other']);
  expect(pathsOf(await crawl.documents(chinese))).toEqual(['/zh']);
});

test('a flood of copies hides no other hit', async () => {
  const crawl = await linkedCrawl();
  await crawl.write([
    ...Array.from({ length: 70 }, (_, n) => page(`/${n}`, 'tern tern')),
    page('/last', 'a tern, at last'),
  ]);
  await (await crawl.open()).catchUp();
  expect(await crawl.engine.search('tern', { limit: 2 })).toMatchObject([
    { copies: 69 },
    { url: at('/last'), copies: 0 },
  ]);
});

test('fields of any names and types, and any metadata, fit the mapping and can be asked for', async () => {
  const crawl = await linkedCrawl();
  const many = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`name${n}`, n]));
  const fields = [
    { price: 12.5, 'a.b': 1, a: 2, '': 'blank', huge: 'x'.repeat(40_000) },
    { price: 'on request', a: { b: [1, 'two', null, { c: true }] } },
    { price: [{ net: 3 }, { net: 30 }] },
    many,
  ];
  const head = `<meta name=author content="A. Writer"><meta property="article:published_time" content="2024-05-06">
    <script type="application/ld+json">{"@type":"Article","dateModified":"last week","x":[1,{"y":2}]}</script>`;
  await crawl.write([
    ...fields.map((each, n) => page(`/${n}`, 'text', { fields: each })),
    capture(at('/api'), '{"price":7}', { contentType: 'application/json', fields: { price: 7 } }),
    capture(at('/meta'), `<title>T</title>${head}<p>text</p>`),
  ]);
  await (await crawl.open()).catchUp();
  const documents = await crawl.documents();
  expect(crawl.warnings).toEqual([]);
  expect(documents.map((document) => document.fields)).toEqual([...fields, { price: 7 }, undefined]);
  expect(documents.at(-1).meta).toMatchObject({ author: 'A. Writer', jsonLd: [{ x: [1, { y: 2 }] }] });
  const having = async (name, condition) => {
    const query = { bool: { filter: [{ term: { 'values.name': name } }, condition] } };
    return pathsOf(await crawl.documents({ nested: { path: 'values', query } }));
  };
  expect(pathsOf(await crawl.documents(cheap))).toEqual(['/0', '/api']);
  expect(await having('price.net', { range: { 'values.number': { gt: 20 } } })).toEqual(['/2']);
  expect(await having('price', { term: { 'values.text.exact': 'on request' } })).toEqual(['/1']);
  expect(pathsOf(await crawl.documents({ range: { 'meta.published': { gte: '2024-01-01' } } }))).toEqual(['/meta']);
});
