import { cp, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { engineOf } from '../../../libs/search/engine/index.ts';
import { CrawlFolder, writeVoidList } from '../../../libs/storage/index.ts';
import { page, redirect } from '../../support/indexed.ts';
import { compactFolder } from '../../support/rounds.ts';
import { until } from '../../support/until.ts';
import { linkedCrawl, numbered, sentPages, shared } from './shared.ts';

const teamOf = (id, others = () => [], unsettled = () => []) => ({
  id,
  others: async () => others(),
  unsettledLeases: async () => unsettled(),
});

test('the latest line of a URL counts, in whatever order and however often lines are sent', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  const paths = ['/changed', '/gone', '/moved', '/hidden'];
  const old = () => [...paths.map((path) => page(path, 'old')), page('/back', '', { status: 404 })];
  await crawl.write(old(), { leasedAt: 10 });
  await indexer.catchUp();
  expect(Object.keys(await crawl.texts())).toEqual(paths.sort());
  // OpenSearch itself now remembers nothing of what it deletes.
  await shared.server.ask('PUT', `${crawl.engine.indexName}/_settings`, { 'index.gc_deletes': '0s' });
  const later = [page('/changed', 'new'), page('/gone', '', { status: 410 }), redirect('/moved', '/changed')];
  await crawl.write([...later, page('/hidden', 'new', { noindex: true }), page('/back', 'new')], { leasedAt: 30 });
  await indexer.catchUp();
  const latest = { '/back': 'new', '/changed': 'new' };
  expect(await crawl.texts()).toEqual(latest);

  const sent = sentPages(crawl.front).length;
  await crawl.write(old(), { leasedAt: 20, writer: 'late' });
  await crawl.write(later, { leasedAt: 30, writer: 'again' });
  await indexer.catchUp();
  expect(await crawl.texts()).toEqual(latest);
  expect(sentPages(crawl.front)).toHaveLength(sent);
  await crawl.engine.rebuild({ threads: 1 });
  expect(await crawl.texts()).toEqual(latest);
  expect(await crawl.engine.lag()).toBe(0);
});

test('a page that a stalled indexer sends after its removal does not come back', async () => {
  const crawl = await linkedCrawl();
  await crawl.write([page('/a', 'old'), page('/b', 'stays')], { leasedAt: 10 });
  let release;
  crawl.front.fault = ({ path }) =>
    path.includes('_bulk') && !release ? new Promise((go) => (release = go)) : undefined;
  const stalled = (await crawl.open(teamOf('slow'))).catchUp();
  await until(() => release);
  await shared.server.ask('PUT', `${crawl.engine.indexName}/_settings`, { 'index.gc_deletes': '0s' });
  await crawl.write([page('/a', '', { status: 404 })], { leasedAt: 20 });
  await (await crawl.open(teamOf('quick'))).catchUp();
  expect(await crawl.texts()).toEqual({ '/b': 'stays' });
  release();
  await stalled;
  expect(await crawl.texts()).toEqual({ '/b': 'stays' });
});

test('uncommitted lines wait, and what a void lease left is replaced by what it hid', async () => {
  const crawl = await linkedCrawl();
  await crawl.write([page('/a', 'first'), page('/b', 'first')], { leasedAt: 1 });
  await crawl.write([page('/a', 'void'), page('/b', '', { status: 404 }), page('/c', 'void')], { leasedAt: 2 });
  await crawl.write([page('/d', 'out')], { leasedAt: 3 });
  await crawl.write([page('/e', 'never')], { leasedAt: 4 });
  await crawl.write([page('/f', 'after')], { leasedAt: 5 });
  let unsettled = ['lease-3', 'lease-4'];
  const indexer = await crawl.open(teamOf('one', undefined, () => unsettled));
  const caughtUp = indexer.catchUp();
  await until(async () => (await crawl.texts())['/f'] && !(await crawl.texts())['/b']);
  expect(await crawl.texts()).toEqual({ '/a': 'void', '/c': 'void', '/f': 'after' });
  expect(await crawl.engine.lag()).toBeGreaterThan(0);
  await writeVoidList(crawl.folder, ['lease-2', 'lease-4']);
  unsettled = [];
  await caughtUp;
  expect(await crawl.texts()).toEqual({ '/a': 'first', '/b': 'first', '/d': 'out', '/f': 'after' });
  expect(crawl.front.requests.filter(({ text }) => text.includes('never'))).toEqual([]);
  await crawl.write([page('/c', 'again')], { leasedAt: 6 });
  await (await crawl.open()).catchUp();
  expect(await crawl.texts()).toMatchObject({ '/a': 'first', '/c': 'again' });
});

test('two indexers share one log, send each page once, and take over from one that died', async () => {
  const crawl = await linkedCrawl();
  await crawl.write(numbered(1000));
  // The first gets as far as claiming.
  crawl.front.fault = ({ path }) => (path.includes('_bulk') ? { status: 403 } : undefined);
  await expect((await crawl.open(teamOf('dead'))).catchUp()).rejects.toThrow('cannot be used (HTTP 403)');
  await crawl.write(numbered(400, 1000));
  crawl.front.requests.length = 0;
  const counts = { a: 0, b: 0 };
  let alive = ['a', 'b', 'dead'];
  crawl.front.fault = undefined;
  const run = async (id) => {
    const indexer = await crawl.open(teamOf(id, () => alive.filter((other) => other !== id)));
    await indexer.catchUp({ onProgress: ({ indexed }) => (counts[id] = indexed) });
  };
  // The first is held in its first three shares until the second has taken the fourth.
  let release;
  const held = new Promise((go) => (release = go));
  crawl.front.fault = ({ path }) => (path.includes('_bulk') ? held : undefined);
  const first = run('a');
  await until(() => sentPages(crawl.front).length === 600);
  const second = run('b');
  await until(() => sentPages(crawl.front).length === 800);
  release();
  await until(() => counts.a + counts.b === 800);
  expect(counts).toEqual({ a: 600, b: 200 });
  alive = ['a', 'b'];
  await Promise.all([first, second]);
  expect(sentPages(crawl.front)).toHaveLength(1400);
  expect(await crawl.documents()).toHaveLength(1400);
});

test('a compaction costs no page a second sending, whether or not it was indexed before', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  await crawl.write([page('/a', 'old'), page('/b', 'old'), page('/c', 'old')]);
  await indexer.catchUp();
  await crawl.write([page('/a', 'new'), page('/b', '', { status: 404 })]);
  await compactFolder(crawl.folder);
  await indexer.catchUp();
  expect(await crawl.texts()).toEqual({ '/a': 'new', '/c': 'old' });
  expect(sentPages(crawl.front)).toHaveLength(4);
  await crawl.engine.rebuild({ threads: 1 });
  expect(await crawl.texts()).toEqual({ '/a': 'new', '/c': 'old' });
});

test('the progress of logs that were compacted while no indexer ran is deleted', async () => {
  const crawl = await linkedCrawl();
  await crawl.write([page('/a', 'old')]);
  const first = await crawl.open();
  await first.catchUp();
  const { connection, state: index } = first.indexes;
  const ids = async () => {
    await first.indexes.refresh();
    const { hits } = await connection.ask((client) => client.search({ index }));
    return hits.hits.map(({ _id }) => _id.split(' ')[1]);
  };
  expect(await ids()).toEqual([expect.stringMatching(/^log\//)]);
  await compactFolder(crawl.folder);
  await (await crawl.open()).catchUp();
  expect(await ids()).toEqual([expect.stringMatching(/^compacted\//)]);
});

test('a rebuild ends though the crawl goes on', async () => {
  const crawl = await linkedCrawl();
  await crawl.write(numbered(1));
  let count = 1;
  crawl.front.fault = async ({ path }) => void (path.includes('_bulk') && (await crawl.write(numbered(1, count++))));
  await crawl.engine.rebuild({ threads: 1 });
  expect(await crawl.texts()).toEqual({ '/0': 'n0' });
});

test('an index that is deleted behind its back is filled again, with its own mapping', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  await crawl.write(numbered(2));
  await indexer.catchUp();
  await crawl.write(numbered(1, 2));
  crawl.front.fault = async ({ path }) => {
    if (!path.includes('_bulk')) return;
    crawl.front.fault = undefined;
    await shared.server.ask('DELETE', `${crawl.engine.indexName}-0`);
  };
  await expect(indexer.catchUp()).rejects.toThrow('index_not_found_exception');
  await expect(crawl.engine.search('n1')).rejects.toThrow(/has no index at http.*weft reindex site/);
  await indexer.catchUp();
  expect(await crawl.documents()).toHaveLength(3);
  expect(await crawl.engine.search('n1')).toHaveLength(1);
});

test('a renamed folder keeps its index, and a copy does not share it', async () => {
  const { folder, engine } = await linkedCrawl();
  const data = dirname(folder.path);
  const indexOf = async (name) => (await engineOf(await CrawlFolder.find(data, name), undefined)).indexName;
  await cp(folder.path, `${data}/Ünï.2`, { recursive: true });
  expect(await indexOf('Ünï.2')).toBe(`weft-n-2.${folder.id}`);
  await rename(folder.path, `${data}/renamed`);
  expect(await indexOf('renamed')).toBe(engine.indexName);
});
