import { Writable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutMarkdown } from '../../../libs/export/chunks/cut.ts';
import { describeExport, exportCrawl } from '../../../libs/export/index.ts';
import { PDF, pdfOf, scannedPdf } from '../../support/documents.ts';
import { storedCrawl } from '../../support/stored.ts';
import { jsonLines } from '../../support/world.ts';

async function exported(pages, options) {
  const parts = [];
  const stream = new Writable({ write: (part, _, done) => done(void parts.push(part)) });
  const summary = await exportCrawl(await storedCrawl(pages), options, { stream });
  return { summary, text: Buffer.concat(parts).toString() };
}

async function chunksOf(body, chunkSize) {
  const { text } = await exported([{ url: 'http://a.test/', body }], { format: 'chunks', select: 'main', chunkSize });
  return jsonLines(text);
}

const numbered = (length, line) => Array.from({ length }, (_, at) => line(at));
const textsOf = (markdown, size) => [...cutMarkdown({ markdown, headings: [] }, size)].map(({ text }) => text);

test('chunks are cut at headings, and keep their ids while their text stays', async () => {
  const page = (intro) => `<main><h1 id=top>Looms</h1><h2 id=warp>Warp</h2><p>${intro}
    <h3>Knots</h3><pre># no heading</pre><h2 id=again>Same</h2><p>Twice<h2>Same</h2><p>Twice`;
  const chunks = await chunksOf(page('Taut.'));
  expect(chunks.map(({ anchor, headings, text }) => [anchor, headings.join('/'), text])).toEqual([
    ['warp', 'Looms/Warp', '# Looms\n\n## Warp\n\nTaut.'],
    ['warp', 'Looms/Warp/Knots', '### Knots\n\n```\n# no heading\n```'],
    ['again', 'Looms/Same', '## Same\n\nTwice'],
    ['top', 'Looms/Same', '## Same\n\nTwice'],
  ]);
  const ids = chunks.map(({ id }) => id);
  expect(new Set(ids).size).toBe(4);
  expect((await chunksOf(page('Slack.'))).map(({ id }) => ids.indexOf(id))).toEqual([-1, 1, 2, 3]);
});

test('a listing that fits stays whole, also in a quote, and a longer one is fenced in each part', () => {
  const quoted = `> \`\`\`js\n${numbered(8, (at) => `> a${at}()\n>`).join('\n')}\n> \`\`\``;
  expect(textsOf(`${'word '.repeat(10)}\n\n${quoted}`, 100)[1]).toBe(quoted);
  const lines = numbered(40, (at) => `call(${at})`);
  const parts = textsOf(`\`\`\`js\n${lines.join('\n')}\n\`\`\``, 100);
  expect(parts.flatMap((part) => /^```js\n(.*)\n```$/s.exec(part)[1].split('\n'))).toEqual(lines);
});

test('a long table is cut between rows, with its header in each part', () => {
  const header = '| a | b |\n| --- | --- |\n';
  const rows = numbered(30, (at) => `| row | ${at} |`);
  const parts = textsOf(header + rows.join('\n'), 100);
  expect(parts.filter((part) => !part.startsWith(header))).toEqual([]);
  expect(parts.flatMap((part) => part.slice(header.length).split('\n'))).toEqual(rows);
});

test('no chunk is too long, and no text is lost', () => {
  const piece = fc.constantFrom(
    '\n',
    '\n```\n',
    '\n| - |\n| - |\n',
    '\n| ',
    '> ',
    '. ',
    '😀'.repeat(70),
    'x'.repeat(90),
  );
  const textIn = (text) => text.replace(/[^x😀]/gu, '');
  const holds = (pieces) => {
    const markdown = pieces.join('');
    const texts = textsOf(markdown, 100);
    expect(texts.filter((text) => text.length > 100 || !text.isWellFormed())).toEqual([]);
    expect(textIn(texts.join('\n'))).toBe(textIn(markdown));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), holds), { seed: 1, numRuns: 300 });
});

const site = async () => [
  { url: 'http://a.test/', body: '<p>Home' },
  { url: 'http://a.test/hidden', body: '<p>Hidden', noindex: true },
  { url: 'http://a.test/print/', body: '<p>Print' },
  { url: 'http://a.test/gone', body: 'No', status: 404 },
  { url: 'http://a.test/logo', body: 'x', type: 'image/png' },
  { url: 'http://a.test/private', reason: 'robots' },
  { url: 'http://a.test/scan', body: await scannedPdf(), type: PDF },
  { url: 'http://a.test/report', body: await pdfOf((pdf) => pdf.text('Report')), type: PDF },
];

test.each(['chunks', 'csv'])('%s counts each URL that it leaves out once, by reason', async (format) => {
  const { summary } = await exported(await site(), { format, indexable: true, exclude: ['/print/*'] });
  const unread = format === 'chunks' && { 'other-type': 1, scanned: 1 };
  expect(summary.leftOut).toEqual({ 'not-indexable': 2, exclude: 1, skipped: 1, ...unread });
  expect(describeExport(summary, format)[0]).toBe(unread ? 'Exported 2 chunks.' : 'Exported 4 rows.');
});

test('jsonl adds Markdown and metadata, and names documents that were stored with no title or reason', async () => {
  const { summary, text } = await exported(await site(), {
    format: 'jsonl',
    markdown: true,
    meta: true,
    type: ['pdf'],
  });
  expect(jsonLines(text)).toMatchObject([
    { unreadable: 'scanned', markdown: null },
    { title: 'Report', markdown: 'Report', meta: { canonical: null } },
  ]);
  expect(summary.incomplete).toEqual({ scanned: 1 });
});

test('metadata becomes columns on request', async () => {
  const pages = [{ url: 'http://a.test/', body: '<meta name=author content="The guild">' }];
  expect((await exported(pages, { format: 'csv' })).text).not.toContain('meta');
  expect((await exported(pages, { format: 'csv', meta: true })).text).toMatch(/,meta\s.*The guild/s);
  const { text } = await exported(pages, { format: 'jsonl', columns: ['meta.author,meta.canonical'] });
  expect(JSON.parse(text)).toEqual({ 'meta.author': 'The guild', 'meta.canonical': null });
});
