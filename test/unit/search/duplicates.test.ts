import { expect, test } from 'vitest';
import { signatureOf } from '../../../libs/search/duplicates/index.ts';
import { writeVoidList } from '../../../libs/storage/index.ts';
import { at, capture, indexedCrawl, page, prose } from '../../support/indexed.ts';

const groups = (catalog) =>
  [...catalog.duplicates()].map(({ kind, urls }) => `${kind} ${urls.map((url) => new URL(url).pathname).join(' ')}`);
const story = prose(1).join(' ');
const edited = prose(1).with(50, 'x').with(150, 'y').with(250, 'z').join(' ');

test('equal bytes are an exact group, and a near group takes in edited copies', async () => {
  const { catalog } = await indexedCrawl([
    page('/story/print', story),
    page('/story', story),
    page('/a', edited, { title: 'Elsewhere', depth: 2 }),
    page('/other', prose(2).join(' ')),
    capture(at('/a.pdf'), '%PDF', { contentType: 'application/pdf' }),
    capture(at('/b.pdf'), 'as it came', {
      contentType: 'application/pdf',
      contentDigest: capture(at('/'), '%PDF').record.digest,
    }),
  ]);
  expect(groups(catalog)).toEqual(['exact /story /story/print', 'exact /a.pdf /b.pdf', 'near /story /story/print /a']);
  const [best, print, near, other] = ['/story', '/story/print', '/a', '/other'].map((path) =>
    catalog.placeAmongCopies(at(path)),
  );
  expect([print.group, near.group, other]).toEqual([best.group, best.group, undefined]);
  expect(best.rank).toBeLessThan(Math.min(print.rank, near.rank));
  expect(catalog.copies(at('/story'))).toEqual([
    { url: at('/story/print'), kind: 'exact' },
    { url: at('/a'), kind: 'near' },
  ]);
  expect(catalog.duplicateGroups({ limit: 1 })).toMatchObject([{ kind: 'near', size: 3 }]);
});

test('a search shows the canonical page of a group, however deep it lies', async () => {
  const text = `tides ${prose(7).join(' ')}`;
  const canonical = at('/guides/tides');
  const { catalog } = await indexedCrawl([
    page('/a', text, { canonical }),
    page('/b', text),
    page('/guides/tides', text, { canonical, depth: 5 }),
  ]);
  expect(catalog.search('tides')).toMatchObject([{ url: canonical, copies: 2 }]);
});

test('empty, nearly empty, cut and missing pages are not copies', async () => {
  const twice = (name, make) => [1, 2].map((n) => make(at(`/${name}${n}`), n));
  const { catalog } = await indexedCrawl([
    ...twice('shell', (url) => capture(url, '<title>App</title><div id=app></div><script src=/app.js></script>')),
    ...twice('empty', (url) => capture(url, '', { contentType: 'image/png' })),
    ...twice('short', (url, n) => page(url, 'Please wait while the photo loads.', { title: `Photo ${n}` })),
    ...twice('cut', (url) => capture(url, 'PK', { contentType: 'application/zip', truncated: true })),
    ...twice('missing', (url) => page(url, story, { status: 404 })),
  ]);
  expect(groups(catalog)).toEqual([]);
});

test('a chain of small differences does not join unlike pages', async () => {
  const words = prose(3, 1000);
  const { catalog } = await indexedCrawl(
    Array.from({ length: 100 }, (_, n) => page(`/${n}`, words.slice(n * 5, n * 5 + 400).join(' '))),
  );
  const found = [...catalog.duplicates()].map(({ urls }) => urls.map((url) => Number(new URL(url).pathname.slice(1))));
  expect(found.length).toBeGreaterThan(5);
  for (const steps of found) expect(Math.max(...steps) - Math.min(...steps)).toBeLessThan(20);
});

test('a group outlives its first page, and has it again when it comes back', async () => {
  const { catalog, indexer, write, folder } = await indexedCrawl([
    page('/a', story),
    page('/b', story),
    page('/c', edited),
  ]);
  await write([page('/a', prose(2).join(' '))], { lease: 'lost' });
  await indexer.catchUp();
  expect(groups(catalog)).toEqual(['near /b /c']);
  await writeVoidList(folder, ['lost']);
  await indexer.catchUp();
  expect(groups(catalog)).toEqual(['exact /a /b', 'near /a /b /c']);
});

test('signatures are a stored format', () => {
  const { bands, sketch } = signatureOf(story);
  expect([...bands.slice(0, 2), ...sketch.slice(0, 6)].join(' ')).toMatchInlineSnapshot(
    `"6818051 17428424 0 149 0 131 180 0"`,
  );
});
