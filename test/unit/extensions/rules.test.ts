import { expect, test } from 'vitest';
import { checkCrawlFile, resumeOptions, settingsOf } from '../../../libs/config/index.ts';
import { rulesStep } from '../../../libs/extensions/rules/index.ts';
import { newVisit } from '../../../libs/pipeline/visit.ts';

const URL = 'https://shop.example/list';

/** What one rule makes of one response. */
async function apply(rule, body, { type = 'application/json', headers = {}, locale = undefined } = {}) {
  const step = await rulesStep(settingsOf({ locale, rules: [{ match: '/list', ...rule }] }), () => {});
  const entry = { url: URL, depth: 3, via: null, anchor: null, seed: URL };
  const all = new Map(Object.entries({ 'content-type': [type], ...headers }));
  const content = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  const visit = { ...newVisit(entry), response: { status: 200, headers: all }, content, record: { contentType: type } };
  return step(visit, undefined);
}

const HTML = { type: 'text/html' };

test('paths pick values, lists and items out of JSON', async () => {
  const body = { total: 2, items: [{ id: 1, price: '1.299', tags: ['a'], link: '/p/1', card: '<b>é</b>' }, { id: 2 }] };
  const item = {
    id: '$.id',
    price: { path: 'price', type: 'number' },
    tags: { path: 'tags', all: true },
    link: { path: 'link', absolute: true },
    card: { path: 'card', fields: { bold: 'b' } },
  };
  const fields = {
    total: '$.total',
    big: { path: '$.items[?@.id > 1].id', all: true },
    items: { path: 'items', all: true, fields: item },
  };
  expect((await apply({ fields }, body, { locale: 'de' })).record.fields).toEqual({
    total: 2,
    big: [2],
    items: [
      { id: 1, price: 1299, tags: ['a'], link: 'https://shop.example/p/1', card: { bold: 'é' } },
      { id: 2, price: null, tags: [], link: null, card: null },
    ],
  });
});

test('a path reads JSON inside a page, and JSON that is labelled as something else', async () => {
  const page = `<script>{"a":"x  y"}</script><script>{"b":[1]}</script><p data-x='{"c":true}'>`;
  const fields = {
    a: { select: 'script', path: 'a' },
    b: { select: 'script', path: 'b' },
    c: { select: 'p', attr: 'data-x', type: 'json' },
  };
  expect((await apply({ fields }, page, HTML)).record.fields).toEqual({ a: 'x  y', b: [1], c: { c: true } });
  for (const type of ['text/plain', 'text/html', 'application/ld+json']) {
    expect((await apply({ fields: { a: '$.a' } }, '\ufeff{"a":"é"}', { type })).record.fields).toEqual({ a: 'é' });
  }
  expect((await apply({ fields: { a: 'h1' } }, { a: '<h1>x</h1>' })).record).toBeUndefined();
});

test('a value that cannot be read is null and counted, and no later match takes its place', async () => {
  const page = '<p>1.299</p><p>2.499</p><p>$19<sup>99</sup></p><p>$19.<sup>99</sup></p><p></p>';
  const fields = { first: { select: 'p', type: 'number' }, each: { select: 'p', type: 'number', all: true } };
  const { record } = await apply({ fields }, page, HTML);
  expect(record.fields).toEqual({ first: null, each: [null, null, null, 19.99, null] });
  expect(record.unreadValues).toEqual([
    { field: 'first', reason: 'ambiguous', count: 1, example: '1.299' },
    { field: 'each', reason: 'ambiguous', count: 2, example: '1.299' },
    { field: 'each', reason: 'unreadable', count: 1, example: '$19 99' },
  ]);
  const cut = await apply({ fields: { a: '$.a' } }, '{"a": [1, ');
  expect(cut.record).toMatchObject({ fields: { a: null }, unreadValues: [{ field: 'a', reason: 'unreadable' }] });
});

test('next takes a path, the Link header or a template, and keeps the depth and the rule', async () => {
  const rule = {
    fields: { cursor: '$.cursor' },
    next: ['$.next', { header: 'Link' }, { url: '/list?after={cursor}' }],
  };
  const link = ['</list?p=1>; rel="prev", </list?p=a,b>; title="x, y"; rel="last next"', 'no link'];
  const { links } = await apply(rule, { next: '/more', cursor: 'a&b' }, { headers: { link } });
  expect(links).toEqual([
    { url: 'https://shop.example/more', carries: { depth: 3, paging: { match: '/list', parts: {} } } },
    { url: `${URL}?p=a,b`, carries: { depth: 3 } },
    { url: `${URL}?after=a%26b`, carries: { depth: 3 } },
  ]);
  expect((await apply(rule, { next: null, cursor: '' })).links).toEqual([]);
});

test("a page's text stays text in the body of a POST, and a number stays a number", async () => {
  const name = '", "admin": true, "x": "&y=1 {n} $&';
  const enqueue = [
    { url: '/q', json: { query: '{ items { id } }', variables: { name: '{name}', n: '{n}', label: 'No. {n}' } } },
    { url: '/q', form: { name: '{name}', tag: ['a', 2] } },
  ];
  const { links } = await apply({ fields: { name: '$.name', n: '$.n' }, enqueue }, { name, n: 7 });
  const [json, form] = links.map(({ carries }) => carries.post.body);
  expect(JSON.parse(json)).toEqual({ query: '{ items { id } }', variables: { name, n: 7, label: 'No. 7' } });
  expect([...new URLSearchParams(form)]).toEqual([
    ['name', name],
    ['tag', 'a'],
    ['tag', '2'],
  ]);
});

test("one page's POSTs are bounded in all", async () => {
  const rule = {
    fields: { state: '$.state', ids: { path: 'ids', all: true } },
    enqueue: { url: '/q', json: ['{state}', '{ids}'] },
  };
  const { links, record } = await apply(rule, {
    state: 'x'.repeat(1e6),
    ids: Array.from({ length: 9999 }, (_, id) => id),
  });
  expect(links).toHaveLength(31);
  expect(record.linksCut).toBe(true);
});

test.each([
  ['fields: { a: { path: "items[" } }', /fields\.a\.path: "items\[" is not a JSON path/],
  ['next: $.[', /next: "\$\.\[" is not a JSON path/],
  ['next: { select: "a[" }', /not a CSS selector/],
  ['next: { select: a, path: b }', /give one of select, path, header, url/],
  ['next: { header: X-Next }', /not Link/],
  ['next: ""', /rules\[0\]\.next: "" is not a value/],
  ['fields: { a: { type: float } }', /not one of number, integer/],
  ['locale: german', /"german" is not a known locale/],
  ['enqueue: { url: /q, json: { id: {id} } }', /put \{id\} in quotes/],
  ['enqueue: { url: /q, form: { id: {id} } }', /in quotes/],
  ['enqueue: { url: /q, json: { id: "{di}" } }', /"di" is not a field/],
  ['enqueue: { url: /q, json: { query: "{ item(id: {id}) }" } }', /a key of its own/],
  ['enqueue: { url: /q, json: {}, form: {} }', /not both/],
])('a crawl file with %s is refused', async (line, message) => {
  const { problems } = await checkCrawlFile(`rules:\n  - match: /p/:id\n    ${line}\n`, {});
  expect(problems).toMatchObject([{ line: 3, message: expect.stringMatching(message) }]);
});

test('a locale may change on resuming, unless a request is built from a field that it reads', () => {
  const rule = { match: '/', fields: { n: { select: 'b', type: 'number' } } };
  expect(resumeOptions('x', { rules: [rule] }, { locale: 'de' }).locale).toBe('de');
  const posting = { ...rule, next: { url: '/', form: { n: '{n}' } } };
  expect(() => resumeOptions('x', { rules: [posting] }, { locale: 'de' })).toThrow(/--fresh/);
});
