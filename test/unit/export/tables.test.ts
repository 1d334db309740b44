import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { storeOptions } from '../../../libs/config/index.ts';
import { exportCrawl } from '../../../libs/export/index.ts';
import { storedCrawl } from '../../support/stored.ts';

const ITEM = {
  title: '$.title',
  price: { path: 'price', type: 'number' },
  day: { path: 'day', type: 'date' },
  sizes: { path: 'sizes', all: true, fields: { size: '$.size' } },
};
const RULE = {
  match: '/:shop',
  fields: {
    items: { path: 'items', all: true, fields: ITEM },
    raw: { path: 'items', all: true },
    tags: { path: 'tags', all: true },
    at: { path: 'at', type: 'date' },
    stock: { path: 'stock', type: 'integer' },
  },
};
const ITEMS = [
  { title: '=cmd', price: '-$5', day: '2024-03-05', sizes: [{ size: 1 }, { size: 2.5 }] },
  { title: 'é', price: 'ask' },
];

async function shop() {
  const page = (name, value) => ({
    url: `https://a.example/${name}`,
    type: 'application/json',
    body: JSON.stringify(value),
  });
  const folder = await storedCrawl([
    page('one', { items: ITEMS, tags: ['x', 'y'], at: '2024-03-05T10:00Z' }),
    page('none', {}),
  ]);
  await storeOptions(folder, { rules: [RULE] });
  return folder;
}

async function exported(folder, options) {
  const stream = new PassThrough();
  const written = buffer(stream);
  const summary = await exportCrawl(folder, options, { stream });
  stream.end();
  const bytes = await written;
  return { summary, lines: bytes.toString().trim().split('\n'), file: new Uint8Array(bytes).buffer };
}

test("--rows gives each item a row, with its page's URL and fields, and counts the pages that have none", async () => {
  const { summary, lines } = await exported(await shop(), { format: 'csv', rows: 'items' });
  expect(lines[0]).toBe('url,title,price,day,sizes,shop,raw,tags,at,stock');
  expect(lines[1]).toMatch(/^https:\/\/a.example\/one,'=cmd,-5,2024-03-05,/);
  expect(summary).toMatchObject({ count: 2, leftOut: { 'no-rows': 1 } });
});

test.each([
  [
    { rows: 'items', columns: ['price, title', 'status'] },
    { price: -5, title: '=cmd', status: 200 },
  ],
  [
    { rows: 'items', columns: ['page.title,items.title,fields.shop'] },
    { 'page.title': null, 'items.title': '=cmd', 'fields.shop': 'one' },
  ],
  [
    { rows: 'items.sizes', columns: ['size,title,shop'] },
    { size: 1, title: '=cmd', shop: 'one' },
  ],
  [{ rows: 'tags', columns: ['tags'] }, { tags: 'x' }],
  [{ rows: 'raw', columns: ['price'] }, { price: '-$5' }],
  [{ columns: ['shop,post.body,warc.file'] }, { shop: 'one', 'post.body': null, 'warc.file': expect.any(String) }],
])('jsonl with %j', async (options, first) => {
  const { lines } = await exported(await shop(), { format: 'jsonl', ...options });
  expect(Object.entries(JSON.parse(lines[0]))).toEqual(Object.entries(first));
});

test("a column of the page's text or metadata needs no other option", async () => {
  const folder = await storedCrawl([{ url: 'https://a.example/', body: '<meta name=author content=A><p>Hello' }]);
  expect((await exported(folder, { format: 'csv', columns: ['text,meta.author'] })).lines).toEqual([
    'text,meta.author',
    'Hello,A',
  ]);
});

test.each([
  [{ rows: 'item' }, /no page has the field "item". The rules' lists are items, items.sizes, raw, tags/],
  [{ rows: 'items', columns: ['prise'] }, /no column "prise". The nearest is "price"/],
  [{ columns: ['url,url'] }, /twice/],
  [{ format: 'warc', rows: 'items' }, /--rows does not apply to warc/],
])('%j is refused', async (options, message) => {
  await expect(exported(await shop(), { format: 'csv', ...options })).rejects.toThrow(message);
});

test('parquet has real types, for lists and items too', async () => {
  const { file } = await exported(await shop(), { format: 'parquet' });
  const [one, none] = await parquetReadObjects({ file });
  expect(one).toMatchObject({
    status: 200n,
    truncated: false,
    fetchedAt: new Date('2026-01-02T03:04:05.678Z'),
    at: new Date('2024-03-05T10:00Z'),
    tags: ['x', 'y'],
    raw: ITEMS,
    items: [
      { title: '=cmd', price: -5, day: new Date('2024-03-05'), sizes: [{ size: 1 }, { size: 2.5 }] },
      { title: 'é', price: null, sizes: [] },
    ],
  });
  expect(none).toMatchObject({ items: [], at: null });
  const types = Object.fromEntries(parquetMetadata(file).schema.map(({ name, type }) => [name, type]));
  expect(types).toMatchObject({ price: 'DOUBLE', size: 'DOUBLE', day: 'INT32', stock: 'INT64' });
});

test('parquet is written in row groups, and a column takes the type that holds all its values', async () => {
  const pages = Array.from({ length: 20 }, (_, n) => ({
    url: `https://a.example/${n}`,
    outcome: 'failed',
    fields: { long: String(n).repeat(1e6), mixed: n < 19 ? n : 'last' },
  }));
  const { file } = await exported(await storedCrawl(pages), { format: 'parquet' });
  expect(parquetMetadata(file).row_groups.length).toBeGreaterThan(1);
  const rows = await parquetReadObjects({ file, columns: ['mixed'] });
  expect(rows.map(({ mixed }) => mixed)).toEqual(pages.map(({ fields }) => String(fields.mixed)));
  expect(await parquetReadObjects(await exported(await storedCrawl([]), { format: 'parquet' }))).toEqual([]);
});
