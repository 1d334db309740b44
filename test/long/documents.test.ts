import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { openCrawl } from '../../dist/apps/library/index.js';
import { chinesePdf, DOCX, docxOf, PDF, pdfOf, scannedPdf, wordParagraph } from '../support/documents.ts';
import { links, plain, redirect } from '../support/site.ts';
import { jsonLines, test } from '../support/world.ts';

const file = (type, body) => ({ headers: { 'content-type': type }, body });
const SLOW = { timeout: 180_000 };

test('documents are crawled, counted, searched, checked and read by the library', SLOW, async ({ world }) => {
  const report = await pdfOf((pdf) => pdf.text('Herons wade.', { link: 'gone' }), { info: { Title: 'Report' } });
  const site = await world.site({
    '/robots.txt': redirect('/rules.txt'),
    '/rules.txt': plain('User-agent: *\nContent-Signal: ai-train=no\nAllow: /'),
    '/': links('report.pdf', 'download?id=1', 'a.docx', 'scan.pdf', 'locked.pdf', 'long.pdf'),
    '/report.pdf': file(PDF, report),
    '/download?id=1': file('application/octet-stream', chinesePdf('这一章讲的是软件包的管理。')),
    '/a.docx': file(DOCX, await docxOf(wordParagraph('Minutes', 'Heading1'), { link: 'notes.md' })),
    '/notes.md': plain('# Notes\n\nOn *egrets*.'),
    '/scan.pdf': file(PDF, await scannedPdf()),
    '/locked.pdf': file(PDF, await pdfOf((pdf) => pdf.text('Secret'), { userPassword: 'user' })),
    '/long.pdf': file(PDF, Buffer.concat([report, Buffer.alloc(30_000)])),
  });
  const at = (path) => new URL(path, site.url).href;
  const unreadable = { scanned: 1, encrypted: 1, 'cut-off': 1 };
  const status = await world.crawl(`${site.url} --name d --max-body-size 20KB`, { env: { WEFT_NO_INDEX: 'false' } });
  expect(status).toMatchObject({ fetched: 9, failed: 0, unreadable });

  const chunks = await world.ok('export d --format chunks');
  const [summary, ...reasons] = jsonLines(chunks.stderr);
  expect(summary.leftOut).toEqual({ ...unreadable, 'http-error': 1 });
  expect(reasons.find(({ msg }) => msg.includes('cut-off')).msg).toContain('--max-body-size');
  expect(jsonLines(chunks.stdout).map(({ text }) => text)).toContain('# Notes\n\nOn *egrets*.');
  const broken = await world.ok('export d --format broken-links');
  expect(broken.stdout).toContain(`${at('report.pdf')},${at('gone')},Herons wade.,404`);

  const stored = await openCrawl('d', { data: world.path('crawls') });
  expect(await stored.search('软件包')).toMatchObject([{ url: at('download?id=1') }]);
  expect(await stored.search('herons')).toMatchObject([{ title: 'Report' }]);
  const pages = new Map();
  for await (const page of stored.pages()) pages.set(page.url, page);
  const minutes = pages.get(at('a.docx'));
  expect(minutes.title).toBe('Minutes');
  expect(await stored.text(minutes)).toBe('Minutes\nRead on');
  expect(await stored.markdown(minutes)).toBe(`# Minutes\n\n[Read on](${at('notes.md')})`);
  expect((await stored.metadata(minutes)).ai.contentSignal).toEqual({ 'ai-train': false });
  expect(pages.get(at('scan.pdf')).unreadable).toBe('scanned');
  expect(await stored.text(pages.get(at('scan.pdf')))).toBe(undefined);
});

test('the guide to retrieval works as it is written', SLOW, async ({ world }) => {
  const page = (name) => `<title>${name}</title><main><h1 id=top>${name}</h1><p>All about the ${name} weave.`;
  const site = await world.site({
    '/weaves/': links('twill', 'twill?print=1', 'draft', 'satin.pdf', '/shop'),
    '/weaves/twill': page('twill'),
    '/weaves/twill?print=1': page('printed'),
    '/weaves/draft': `<meta name=robots content=noindex>${page('draft')}`,
    '/weaves/satin.pdf': file(PDF, await pdfOf((pdf) => pdf.text('Satin floats.'))),
  });
  const { origin } = new URL(site.url);
  const guide = readFileSync('docs/guides/retrieval.md', 'utf8').replaceAll('http://127.0.0.1:8400', origin);
  for (const [, command] of guide.matchAll(/^weft (.*)/gm)) await world.ok(command.replaceAll("'", '').split(' '));
  const files = readdirSync(world.path('manual'), { recursive: true }).join();
  expect(files).toContain('satin.pdf.md');
  expect(files).not.toContain('draft');
  const chunks = jsonLines(world.read('chunks.jsonl')).filter(({ url }) => url !== `${origin}/weaves/`);
  expect(chunks.sort((a, b) => a.url.localeCompare(b.url))).toMatchObject([
    { text: 'Satin floats.', anchor: null },
    { url: `${origin}/weaves/twill`, anchor: 'top', headings: ['twill'], meta: { ai: { noai: false } } },
  ]);
});
