import { expect, test } from 'vitest';
import { Converter } from '../../../dist/libs/content/convert/converter.js';
import { openContent, sniffDocumentType, typeToReadAs } from '../../../libs/content/readers/index.ts';
import { chinesePdf, DOCX, docxOf, PDF, pdfOf, scannedPdf, wordParagraph } from '../../support/documents.ts';

function open(body, type, { truncated = false, linksOnly = false } = {}) {
  const record = { url: 'http://a.test/d/file', contentType: type.split(';')[0], title: null, truncated };
  return openContent({ record, headers: new Map([['content-type', [type]]]), body: Buffer.from(body), linksOnly });
}

const linksOf = (content) => content.links().map(({ url, anchor }) => [url, anchor]);
const PROSE = 'A warp is held under tension while the weft is drawn through it. '.repeat(4).trim();

const manual = (info) =>
  pdfOf(
    (pdf) => {
      pdf.fontSize(24).text('Looms');
      pdf.fontSize(11).moveDown().text(PROSE);
      pdf.moveDown().text('It has 2', 72, 200).fontSize(7).text('16', 108, 198);
      pdf.fontSize(11).text('<img onerror=x> is inter-\nwoven.', 72, 230);
      pdf.addPage().text('A page with no link.');
      pdf.addPage().fontSize(16).text('Setting up');
      pdf.fontSize(11).moveDown().text('See ', { continued: true });
      pdf.text('the chart', { link: 'http://b.test/chart', continued: true }).text(' for more.', { link: null });
      pdf.moveDown().text('• Warp\n• Weft');
      pdf.moveDown().font('Courier').text('if ready:\n    weave()');
      pdf.link(400, 600, 50, 50, '../next.pdf');
    },
    { info },
  );

test('a PDF gives its text, structure, links and properties', async () => {
  const info = { Title: 'On looms', Author: 'The guild', Subject: 'A manual', CreationDate: new Date('2020-02-03') };
  const content = await open(await manual(info), PDF);
  expect(content.title).toBe('On looms');
  const { text, description } = content.article();
  expect(description).toBe('A manual');
  expect(text.split('\n')).toEqual(expect.arrayContaining(['Looms', PROSE, '<img onerror=x> is interwoven.']));
  expect(linksOf(content)).toEqual([
    ['http://b.test/chart', 'the chart'],
    ['http://a.test/next.pdf', ''],
  ]);
  const { markdown } = await content.markdown();
  expect(markdown).toMatch(/^# Looms\n/);
  expect(markdown).toMatch(/It has 2(¹⁶|<sup>16|\^)/);
  expect(markdown).toContain('\\<img');
  expect(markdown.slice(markdown.indexOf('## '))).toBe(
    '## Setting up\n\nSee [the chart](http://b.test/chart) for more.\n\n- Warp\n- Weft\n\n```\nif ready:\n    weave()\n```',
  );
  expect(await content.metadata()).toMatchObject({ author: 'The guild', published: '2020-02-03T00:00:00.000Z' });
});

test("the crawl's quick reading of a PDF finds the same title and links", async () => {
  const pdf = await manual({ Title: 'Microsoft Word - draft3.doc' });
  const quick = await open(pdf, PDF, { linksOnly: true });
  const whole = await open(pdf, PDF);
  expect(whole.title).toBe('Looms');
  expect([quick.title, quick.links()]).toEqual([whole.title, whole.links()]);
});

test('Chinese in a font that is not embedded is read, with no space where a line breaks', async () => {
  const content = await open(chinesePdf('这一章讲的是软', '件包的管理。'), PDF);
  expect(content.article()).toMatchObject({ text: '这一章讲的是软件包的管理。', lang: 'zh' });
});

test('a PDF that only restricts copying is read', async () => {
  const pdf = await pdfOf((page) => page.text('Open to all'), { ownerPassword: 'owner', pdfVersion: '1.7' });
  expect((await open(pdf, PDF)).article().text).toBe('Open to all');
});

test('a Word file gives its text, structure, links and properties', async () => {
  const body = wordParagraph('织机', 'Heading1') + wordParagraph('Share &lt;b&gt; comments');
  const properties = '<dc:creator>The guild</dc:creator><dcterms:modified>2021-01-01T00:00:00Z</dcterms:modified>';
  const content = await open(await docxOf(body, { link: 'more.html', properties }), DOCX);
  expect(content.title).toBe('织机');
  expect(content.article().text).toBe('织机\nShare <b> comments\nRead on');
  expect(linksOf(content)).toEqual([['http://a.test/d/more.html', 'Read on']]);
  expect((await content.markdown()).markdown).toMatch(/^# 织机\n\nShare \\<b\\?> comments\n\n\[Read on\]\(http:/);
  expect(await content.metadata()).toEqual({ author: 'The guild', published: null, modified: '2021-01-01T00:00:00Z' });
});

const NOTES = '---\ntitle: Café\ndate: 2024-05-06\n---\n# Notes\n\n</div>\n\n- [One](one.md)\n\n<script>x()</script>\n';

test.each([
  ['as UTF-8', NOTES],
  ['with a byte order mark and CRLF', `\ufeff${NOTES.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', Buffer.from(`\ufeff${NOTES}`, 'utf16le')],
])('Markdown saved %s', async (_, body) => {
  const content = await open(body, 'text/markdown');
  expect([content.title, content.article().text]).toEqual(['Café', 'Notes\nOne']);
  expect((await content.markdown()).markdown).toBe('# Notes\n\n- [One](http://a.test/d/one.md)');
  expect(linksOf(content)).toEqual([['http://a.test/d/one.md', 'One']]);
  expect((await content.metadata()).published).toBe('2024-05-06');
});

test('a paragraph between two rules is no front matter', async () => {
  expect((await open('---\nFirst words\n\n---\nMore', 'text/markdown')).article().text).toBe('First words\nMore');
});

test('plain text has its first line for a title, and its URLs for links', async () => {
  const text = '=====\n  Read me\n\nSee http://a.test/x_(y), (http://a.test/z) or 见http://a.test/文。好';
  const content = await open(text, 'text/plain');
  expect(content.title).toBe('Read me');
  expect(content.links().map(({ url }) => url)).toEqual([
    'http://a.test/x_(y)',
    'http://a.test/z',
    'http://a.test/%E6%96%87',
  ]);
  expect((await open('word '.repeat(100), 'text/plain')).title).toBe(null);
});

const lockedWordFile = Buffer.concat([Buffer.from('d0cf11e0', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')]);

test.each([
  ['scanned', PDF, scannedPdf],
  ['encrypted', PDF, () => pdfOf((pdf) => pdf.text('Secret'), { userPassword: 'user' })],
  ['encrypted', DOCX, () => lockedWordFile],
  ['cut-off', PDF, async () => (await manual({})).subarray(0, 900)],
  ['damaged', PDF, () => '<html>Not found'],
  ['damaged', DOCX, () => ''],
])('%s: %s', async (reason, type, make) => {
  const content = await open(await make(), type, { truncated: reason === 'cut-off' });
  expect([content.unreadable, content.article(), content.links()]).toEqual([reason, undefined, []]);
});

test('a vague media type gives way to the name or the signature, and an exact one does not', () => {
  const typeOf = (path, contentType) => typeToReadAs({ url: `http://a.test/${path}`, contentType });
  expect(typeOf('a.PDF?v=1.2', 'application/octet-stream')).toBe(PDF);
  expect(typeOf('README.md', 'text/plain')).toBe('text/markdown');
  expect(typeOf('a.pdf', 'text/html')).toBe('text/html');
  expect(typeOf('a.zip', 'application/zip')).toBe('application/zip');
  const named = new Map([['content-disposition', ['attachment; filename="a b.docx"']]]);
  expect(sniffDocumentType('application/force-download', named, Buffer.from('PK'))).toBe(DOCX);
  expect(sniffDocumentType('binary/octet-stream', new Map(), Buffer.from('%PDF-1.7'))).toBe(PDF);
});

const markdownTask = (text) => ({ format: 'markdown', bytes: Buffer.from(text) });

test('a document that outgrows the memory is given up, and the next one is read', { timeout: 60_000 }, async () => {
  const converter = new Converter({ ms: 50_000, bytes: 200_000_000 });
  const huge = converter.convert(markdownTask('- *a* b\n'.repeat(3_000_000)));
  const next = converter.convert(markdownTask('Fine'));
  expect([await huge, await next]).toEqual([{ unreadable: 'too-large' }, { html: '<p>Fine</p>\n' }]);
});

test('a document that outlasts the time is given up', async () => {
  const converter = new Converter({ ms: 1, bytes: 1e9 });
  expect(await converter.convert(markdownTask('Late'))).toEqual({ unreadable: 'too-slow' });
});
