import { appendFile, open, readdir, rm, stat, truncate, writeFile } from 'node:fs/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../libs/base/index.ts';
import { indexLag, rebuildIndex } from '../../../libs/search/indexing/index.ts';
import { readRecords, recordOf, writeVoidList } from '../../../libs/storage/index.ts';
import { at, capture, indexedCrawl, newCrawl, page, prose } from '../../support/indexed.ts';

const urls = (hits) => hits.map(({ url }) => url).sort();
const many = (count) => Array.from({ length: count }, (_, n) => page(`/${n}`, `page n${n}`, { links: [`/${n + 1}`] }));

test('the lag is the whole lines that are not indexed, and junk does not hold it up', async () => {
  const crawl = await newCrawl();
  expect(await indexLag(crawl.folder)).toBe(0);
  const log = crawl.folder.pathOf(await crawl.write([page('/', 'one')]));
  await appendFile(log, 'junk\nnull\n{"kind":"page"}\n\0\0\n');
  const { size } = await stat(log);
  await appendFile(log, `{"torn":"${'x'.repeat(20_000)}`);
  expect(await indexLag(crawl.folder)).toBe(size);
  expect(await readdir(crawl.folder.path)).not.toContain('index.sqlite');
  const progress = [];
  const indexer = await crawl.indexer();
  await indexer.catchUp({ onProgress: (each) => progress.push(each) });
  await indexer.catchUp({ onProgress: (each) => progress.push(each) });
  expect(progress).toEqual([{ indexed: 1, bytesLeft: 0 }]);
  expect(await indexLag(crawl.folder)).toBe(0);
  await indexer.close();
  expect((await readdir(crawl.folder.path)).filter((name) => name.startsWith('index'))).toEqual(['index.sqlite']);
});

test('reading the logs a second time changes nothing', async () => {
  const { indexer, query } = await indexedCrawl(many(5));
  const dump = () =>
    ['pages', 'links', 'copies', 'area_links', 'areas', 'logs'].map((table) => query(`SELECT * FROM ${table}`));
  const before = dump();
  query('UPDATE logs SET offset = 0 RETURNING 1');
  await indexer.catchUp();
  expect(dump()).toEqual(before);
});

test('a later line replaces the words and links of the earlier, which come back if its lease is void', async () => {
  const { folder, write, indexer, catalog } = await indexedCrawl([page('/', 'early', { links: ['/a'] })]);
  await write([page('/?utm_source=x', 'late', { links: ['/b'] }), page('/new', 'late too')], { lease: 'lost' });
  await indexer.catchUp();
  expect([catalog.search('early'), urls(catalog.linksOut(at('/')))]).toEqual([[], [at('/b')]]);
  await writeVoidList(folder, ['lost']);
  await indexer.catchUp();
  expect([catalog.search('late'), urls(catalog.search('early'))]).toEqual([[], [at('/')]]);
  expect(urls(catalog.linksOut(at('/')))).toEqual([at('/a')]);
  expect(await catalog.page(at('/new'))).toBeUndefined();
});

test('after any order of writes, voids and catch-ups, the index holds what readRecords gives', async () => {
  const small = (max) => fc.integer({ min: 1, max });
  const line = fc.record({
    url: small(4),
    text: small(3),
    kind: fc.constantFrom('page', 'page', 'page', 'sitemap', 'refusal', 'robots'),
  });
  const step = fc.record({
    lines: fc.array(line, { maxLength: 4 }),
    lease: small(5),
    writer: small(2),
    voided: fc.option(small(5), { freq: 2 }),
    indexer: small(3),
  });
  const summary = (catalog) => ({
    groups: [...catalog.duplicates()].map(({ kind, urls }) => `${kind} ${urls.toSorted()}`).sort(),
    graph: catalog.linkGraph(),
    found: urls(catalog.search('w1')).length,
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 8 }), async (steps) => {
    const crawl = await newCrawl();
    const indexers = [await crawl.indexer(), await crawl.indexer()];
    for (const { lines, lease, writer, voided, indexer } of steps) {
      const captures = lines.map(({ url, text, kind }) =>
        page(`/${url}`, prose(text >> 1, 60).join(' '), { kind, title: `T${text}`, links: [`/${text}`] }),
      );
      await crawl.write(captures, { writer: `w${writer}`, leasedAt: lease });
      if (voided) await writeVoidList(crawl.folder, [`lease-${voided}`]);
      await indexers[indexer - 1]?.catchUp();
    }
    await indexers[0].catchUp();
    const catalog = crawl.catalog();
    let count = 0;
    for await (const line of readRecords(crawl.folder)) {
      expect((await catalog.page(line.url)).record).toEqual(recordOf(line));
      count++;
    }
    expect(crawl.query('SELECT id FROM pages')).toHaveLength(count);
    const grown = summary(catalog);
    await rebuildIndex(crawl.folder);
    expect(grown).toEqual(summary(catalog));
  });
  await fc.assert(property, { numRuns: 25 });
});

test('two indexers at once index each page once, and an aborted call leaves the rest to the next', async () => {
  const crawl = await newCrawl();
  await crawl.write(many(2100));
  const [one, two] = [await crawl.indexer(), await crawl.indexer()];
  const controller = new AbortController();
  await one.catchUp({ signal: controller.signal, onProgress: () => controller.abort() });
  const { length: first } = crawl.query('SELECT id FROM pages');
  expect(first).toBeGreaterThan(0);
  expect(await indexLag(crawl.folder)).toBeGreaterThan(0);
  const counts = [0, 0];
  await Promise.all(
    [one, two].map((each, n) => each.catchUp({ onProgress: ({ indexed }) => counts.splice(n, 1, indexed) })),
  );
  expect(first + counts[0] + counts[1]).toBe(2100);
  expect(crawl.catalog().linkGraph().edges).toEqual([{ from: 'a.test', to: 'a.test', links: 2100 }]);
});

test('a page that cannot be read is noted, and the others are indexed', async () => {
  const crawl = await newCrawl();
  await crawl.write([page('/lost', 'gone')], { writer: 'a' });
  await crawl.write([page('/kept', 'here\0', { title: 'a\0b' })], { writer: 'b' });
  await truncate(crawl.folder.pathOf('warc/a-00001.warc.gz'), 10);
  await crawl.write([capture(at('/notes.txt'), 'plain\0 here', { contentType: 'text/plain' })]);
  await rebuildIndex(crawl.folder);
  const catalog = crawl.catalog();
  expect((await catalog.page(at('/lost'))).error).toMatch(/Cannot read the record/);
  expect(urls(catalog.search('here'))).toEqual([at('/kept'), at('/notes.txt')]);
});

test('a crawl with no index says how to build one', async () => {
  const crawl = await newCrawl();
  expect(() => crawl.catalog()).toThrow(UserError);
  expect(() => crawl.catalog()).toThrow('weft reindex site');
});

test('a newer format is refused by name', async () => {
  const crawl = await newCrawl();
  await rebuildIndex(crawl.folder);
  crawl.query('PRAGMA weft.user_version = 7');
  expect(() => crawl.catalog()).toThrow(/index format 7, and this Weft knows 1/);
  await expect(crawl.indexer()).rejects.toThrow(/index format 7/);
  await expect(indexLag(crawl.folder)).rejects.toThrow(/index format 7/);
});

test.each([
  ['overwritten', (path) => writeFile(path, 'not a database '.repeat(500))],
  ['cut short', (path) => truncate(path, 9000)],
  [
    'damaged within',
    async (path) => {
      const file = await open(path, 'r+');
      await file.write(Buffer.alloc(100_000, 7), 0, 100_000, 16_384).finally(() => file.close());
    },
  ],
])('an index that was %s is named as damaged, and a rebuild mends it', async (_, damage) => {
  const crawl = await newCrawl();
  await crawl.write(many(3));
  await rebuildIndex(crawl.folder);
  await damage(crawl.folder.pathOf('index.sqlite'));
  expect(() => crawl.catalog().search('n1')).toThrow(/is damaged.*weft reindex site/);
  await rebuildIndex(crawl.folder);
  expect(urls(crawl.catalog().search('n1'))).toEqual([at('/1')]);
});

test('an open catalog and indexer carry on after a rebuild, and after the file is deleted', async () => {
  const { folder, write, indexer, catalog } = await indexedCrawl(many(3));
  await rebuildIndex(folder);
  await write([page('/x', 'page', { links: ['/1'] })]);
  await indexer.catchUp();
  expect(urls(catalog.linksIn(at('/1')))).toEqual([at('/0'), at('/x')]);
  for (const suffix of ['', '-wal', '-shm']) await rm(folder.pathOf(`index.sqlite${suffix}`));
  await write([page('/y', 'page too')]);
  await indexer.catchUp();
  expect(catalog.search('page')).toHaveLength(5);
});
