import { Writable } from 'node:stream';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { hasContentPart, openContent } from '../../../libs/content/readers/index.ts';
import { exportCrawl } from '../../../libs/export/index.ts';
import { openCatalog } from '../../../libs/search/catalog/index.ts';
import { rebuildIndex } from '../../../libs/search/indexing/index.ts';
import { storedCrawl } from '../../support/stored.ts';

const URL = 'http://a.test/d/page';

function open(body, ...types) {
  const record = { url: URL, contentType: types.at(-1).split(';')[0], title: 'Title' };
  return openContent({ record, headers: new Map([['content-type', types]]), body: Buffer.from(body) });
}

test('HTML gives every part, in the one encoding that repeated headers leave', async () => {
  const body = Buffer.from('<html lang=ru><p>\xe4\xe0 <a href="?q=\xe4">\xe0</a><img src=i.png>', 'latin1');
  const content = await open(body, 'text/html; charset=windows-1251', 'text/html');
  expect(content.title).toBe('Title');
  expect(content.article()).toEqual({ text: 'да а', lang: 'ru', description: null });
  expect(content.links()).toEqual([{ url: `${URL}?q=%E4`, anchor: 'а', kind: 'link' }]);
  expect(content.links({ assets: true }).map(({ kind }) => kind)).toEqual(['link', 'asset']);
  expect(await content.markdown({ remove: ['img'] })).toEqual({
    headings: [],
    markdown: `да [а](${URL}?q=%E4)`,
    lang: 'ru',
  });
  expect((await content.document()).find('a').text()).toBe('а');
});

test.each([
  ['UTF-8', 'utf-8', Buffer.from('<p class="caf\u00e9">\ufeffcaf\u00e9&nbsp;&lt; \u4e2d</p>'), 'caf\u00e9 < \u4e2d'],
  ['a stray byte', 'utf-8', Buffer.from('<p>\xc3\xa9 \xc3\xa9 \xc3<b>x</b>', 'latin1'), '\u00e9 \u00e9 \ufffdx'],
  ['a NUL', 'utf-8', Buffer.from('<p>a\0b'), 'a b'],
  ['bytes that look like markup', 'iso-2022-jp', Buffer.from('<p>\x1b$B<!\x1b(B'), '\u6b21'],
  ['UTF-16', 'utf-16le', Buffer.from('<p>caf\u00e9', 'utf16le'), 'caf\u00e9'],
])(
  'the main text of HTML with %s, which is decoded a piece at a time where it can be',
  async (_, charset, body, text) =>
    expect((await open(body, `text/html; charset=${charset}`)).article().text).toBe(text),
);

test.each([
  ['UTF-8 that is not declared', 'text/plain', 'café', 'café'],
  ['a declared encoding', 'text/plain; charset=koi8-r', Buffer.from([0xc4, 0xc1]), 'да'],
  ['UTF-16', 'text/plain', Buffer.from('\ufeffcafé', 'utf16le'), 'café'],
  ['indents, line ends and controls', 'text/plain', '  a\r\n\r\tb\x1b[2J\f\0c\n', '  a\n\n\tb [2J\n c'],
  ['markup', 'text/plain', '<nav>a &amp; b</nav>', '<nav>a &amp; b</nav>'],
])('plain text with %s', async (_, type, body, text) => expect((await open(body, type)).article().text).toBe(text));

test('plain text cannot break out of its Markdown', async () => {
  const content = await open('```\n<script>', 'text/plain');
  expect((await content.markdown()).markdown).toBe('````text\n```\n<script>\n````');
});

test.each([
  'text/html',
  'application/xhtml+xml',
  'text/plain',
  'text/markdown',
  'application/rss+xml',
  'text/xml',
  'image/png',
])('%s has exactly the parts that the table lists', async (type) => {
  const content = await open('<p><a href="/x">Text</a> http://a.test/y </p>', type);
  const found = {
    article: content.article(),
    links: content.links()[0],
    markdown: await content.markdown(),
    metadata: await content.metadata(),
    document: await content.document(),
  };
  for (const [part, value] of Object.entries(found)) expect(value !== undefined, part).toBe(hasContentPart(type, part));
});

test('the index and the exports have the same text for a plain-text page', async () => {
  const body = Buffer.from('Grey h\xe9ron\r\n', 'latin1');
  const folder = await storedCrawl([{ url: URL, body, type: 'text/plain; charset=iso-8859-1' }]);
  async function exported(format) {
    const parts = [];
    const stream = new Writable({ write: (part, _, done) => done(void parts.push(part)) });
    await exportCrawl(folder, { format, text: true }, { stream });
    return Buffer.concat(parts).toString();
  }
  expect(JSON.parse(await exported('jsonl')).text).toBe('Grey héron');
  expect(parse(await exported('csv'), { bom: true, columns: true })[0].text).toBe('Grey héron');
  await rebuildIndex(folder);
  const catalog = openCatalog(folder);
  expect(catalog.search('heron')).toMatchObject([{ url: URL, snippet: 'Grey héron' }]);
  catalog.close();
});
