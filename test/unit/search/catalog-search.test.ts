import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../../libs/base/index.ts';
import { at, capture, indexedCrawl, page, prose } from '../../support/indexed.ts';

const paths = (hits) => hits.map(({ url }) => url.replace('https://a.test', ''));
const marked = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));

test('every word must be there, a title counts for more, and quotes make a phrase', async () => {
  const { catalog } = await indexedCrawl([
    page('/body', 'A heron and a grey heron stood there.'),
    page('/title', 'It is grey and stands still.', { title: 'The heron' }),
    page('/other', 'A grey wolf.'),
    page('/hidden', 'A grey heron.', { noindex: true }),
    page('/missing', 'No grey heron.', { status: 404 }),
  ]);
  expect(paths(catalog.search('HERON grey'))).toEqual(['/title', '/body']);
  expect(catalog.search('"grey heron"')).toEqual([
    {
      url: at('/body'),
      title: 'Page',
      snippet: 'A heron and a grey heron stood there.',
      highlights: [[14, 24]],
      score: expect.any(Number),
      copies: 0,
    },
  ]);
  expect(paths(catalog.search('heron', { limit: 1, offset: 1 }))).toEqual(['/body']);
  expect(() => catalog.search('heron', { limit: -1 })).toThrow(UsageError);
});

test('a host may be typed in any way', async () => {
  const { catalog } = await indexedCrawl([page('/', 'tea one'), page('http://bücher.test:81/', 'tea two')]);
  for (const host of ['BÜCHER.test', 'xn--bcher-kva.test:81', 'http://bücher.test/x']) {
    expect(paths(catalog.search('tea', { host }))).toEqual(['http://xn--bcher-kva.test:81/']);
  }
  expect(catalog.search('tea', { host: 'no such' })).toEqual([]);
});

const TEXTS = {
  '/zh': '中华人民共和国的网络使用防火墙保护Linux服务器。',
  '/zh-goods': '我们提供产品和服务。',
  '/tw': '這個網路的防火牆設定很簡單。',
  '/ja': 'サーバーの仮想化技術を設定します。和服を着た猫',
  '/ko': '아파치 웹서버에서 가상호스트를 설정한다.',
  '/th': 'ภาษาไทยเขียนติดกันโดยไม่มีช่องว่าง',
  '/fr': 'Un ﬁlet™ de CAFÉ, İstanbul et max_connections.',
  '/hi': 'यह हिन्दी भाषा है',
};

test.each([
  ['防火墙', '/zh', ['防火墙']],
  ['人民', '/zh', ['人民']],
  ['保护网络', '/zh', ['网络', '保护']],
  ['“使用防火墙”', '/zh', ['使用防火墙']],
  ['linux服务器', '/zh', ['Linux服务器']],
  ['防火牆 網路', '/tw', ['網路', '防火牆']],
  ['和服', '/ja', ['和服']],
  ['仮想化', '/ja', ['仮想化']],
  ['ｻｰﾊﾞｰ', '/ja', ['サーバー']],
  ['技術を設定', '/ja', ['技術を設定', 'を']],
  ['猫', '/ja', ['猫']],
  ['가상호스트', '/ko', ['가상호스트']],
  ['웹', '/ko', ['웹']],
  ['"웹서버에서 가상"', '/ko', ['웹서버에서 가상']],
  ['ช่องว่าง', '/th', ['ช่องว่าง']],
  ['cafe filet istanbul', '/fr', ['ﬁlet', 'CAFÉ', 'İstanbul']],
  ['max_connections', '/fr', ['max_connections']],
  ['हिन्दी', '/hi', ['हिन्दी']],
])('%s finds %s alone, and marks the words in the text as it was written', async (query, path, words) => {
  const { catalog } = await indexedCrawl(Object.entries(TEXTS).map(([path, text]) => page(path, text)));
  const hits = catalog.search(query);
  expect(paths(hits)).toEqual([path]);
  expect([hits[0].snippet, marked(hits[0])]).toEqual([TEXTS[path], words]);
});

test('any text is a query', async () => {
  const { catalog } = await indexedCrawl([page('/', 'this AND that, NEAR the title')]);
  for (const query of ['AND', 'NEAR( this that )', 'title: this', '"this', '-that*', '^this']) {
    expect(paths(catalog.search(query))).toEqual(['/']);
  }
  for (const query of ['', '""', '*', '\0', '§1', '\ud800', 'x '.repeat(9000)])
    expect(catalog.search(query)).toEqual([]);
  const unit = fc.oneof(fc.constantFrom(...'"*()-:\' 中あ한ก\u0301'), fc.string({ unit: 'binary', maxLength: 1 }));
  fc.assert(fc.property(fc.string({ unit }), (query) => catalog.search(query).length <= 1));
});

test('copies fold into one hit, however many they are', async () => {
  const text = `walrus ${prose(1, 60).join(' ')}`;
  const copies = Array.from({ length: 70 }, (_, n) => page(`/copy/${n}`, text));
  const { catalog } = await indexedCrawl([
    ...copies,
    page('/best', text),
    page('/edited', `${text} narwhal`),
    page('/other', `walrus ${prose(2).join(' ')}`),
  ]);
  expect(catalog.search('walrus', { limit: 2 })).toMatchObject([
    { url: at('/best'), copies: 71 },
    { url: at('/other'), copies: 0 },
  ]);
  expect(paths(catalog.search('narwhal'))).toEqual(['/edited']);
});

test('among more matches than are scored, a late page with the word in its title still comes first', async () => {
  const pages = Array.from({ length: 10_050 }, (_, n) =>
    capture(at(`/${n}`), `A note\ncommon n${n}`, { contentType: 'text/plain' }),
  );
  const { catalog } = await indexedCrawl([...pages, page('/late', 'common', { title: 'Common' })]);
  expect(paths(catalog.search('common', { limit: 1 }))).toEqual(['/late']);
  expect(catalog.search('common', { offset: 10_045 })).toHaveLength(6);
});
