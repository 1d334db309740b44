import { randomBytes } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../../libs/model/index.ts';
import { Versions } from '../../../libs/recrawl/index.ts';
import { isCompactionDue, removeRetired } from '../../../libs/storage/compaction/index.ts';
import {
  ArchiveWriter,
  archiveFilesOf,
  buildOn,
  CrawlFolder,
  dependantsOf,
  findLines,
  findRecord,
  followRecords,
  LogView,
  mendFiles,
  noteCommittedLengths,
  noteDetached,
  readCompaction,
  readEarlier,
  readRecords,
  takeDamage,
  writeVoidList,
} from '../../../libs/storage/index.ts';
import { at, capture, newCrawl, page } from '../../support/indexed.ts';
import { compactFolder, latestTexts, textOf, version, versionTexts, visit, writeTurn } from '../../support/rounds.ts';
import { crawlInStore } from '../../support/stored.ts';

const recordOf = (folder, path) => findRecord(folder, fingerprint(at(path)));
const ownPointer = (folder, { warc }) => ({ crawl: folder.name, id: folder.id, ...warc });
const sizeOf = async (folder) => (await archiveFilesOf(folder.reopen())).reduce((sum, { size }) => sum + size, 0);

async function linesOf(folder, options) {
  const found = [];
  for await (const { lines } of (await LogView.of(folder, undefined, options)).read({})) {
    found.push(...lines.map(({ line }) => `${line.kind} ${new URL(line.url).pathname} ${line.title ?? ''}`.trim()));
  }
  return found;
}

describe.each([
  ['a folder', newCrawl],
  ['a store', crawlInStore],
])('in %s', (_, make) => {
  test('only what counts is left for readers, and versions go to the history', async () => {
    const { folder } = await make();
    const refusal = (via, title) => capture(at('/x'), null, { kind: 'refusal', via, title });
    const robots = (status, title) => version('/robots.txt', '', { kind: 'robots', status, title });
    await writeTurn(folder, [version('/a', 'a1'), version('/b', 'b1'), refusal('/a', 'first'), robots(200, 'old')]);
    await writeTurn(folder, [
      visit('/a'),
      visit('/b'),
      refusal('/a', 'again'),
      refusal('/b', 'other'),
      robots(200, 'new'),
    ]);
    await writeTurn(folder, [version('/a', 'a2'), visit('/b'), robots(503, 'down')]);
    await writeTurn(folder, [version('/b', 'never committed')], { lease: 'lost' });
    await writeVoidList(folder, ['lost']);
    expect(await compactFolder(folder)).toMatchObject({ kept: 8, dropped: 4, droppedVersions: 0 });

    const reader = folder.reopen();
    expect(await linesOf(reader)).toEqual([
      ...['page /b', 'refusal /x first', 'refusal /x other', 'robots /robots.txt new'],
      ...['page /a', 'visit /b', 'robots /robots.txt down'],
    ]);
    expect(await latestTexts(reader)).toEqual(['/a a2', '/b b1']);
    expect(await versionTexts(reader, '/a')).toEqual(['a1', 'a2']);
    expect([await reader.list('log'), await reader.list('void'), takeDamage(reader)]).toEqual([[], [], undefined]);
    // A worker that was only thought dead writes on.
    await writeTurn(folder, [version('/b', 'never committed')], { lease: 'lost' });
    expect(await latestTexts(folder)).toEqual(['/a a2', '/b b1']);
    const manifest = await (folder.s3 ?? folder).text('weft.json');
    expect([JSON.parse(manifest).format, JSON.parse(await folder.text('weft.json')).format]).toEqual([2, 2]);
  });

  test('with retention, neither files nor bytes grow with the rounds', async () => {
    const { folder } = await make();
    const texts = [];
    const after = [];
    for (let round = 0; round < 6; round++) {
      texts.push(randomBytes(20_000).toString('hex'));
      await writeTurn(folder, [version('/a', texts.at(-1)), round === 0 ? version('/b', 'b') : visit('/b')]);
      await writeVoidList(folder, [`lost-${round}`]);
      await compactFolder(folder, { retention: { versions: 2 } });
      after.push({ bytes: await sizeOf(folder), files: (await archiveFilesOf(folder.reopen())).length });
    }
    expect(after.at(-1).files).toBeLessThanOrEqual(after[3].files);
    expect(after.at(-1).bytes).toBeLessThan(1.2 * after[1].bytes);
    expect(await versionTexts(folder, '/a')).toEqual(texts.slice(-2));
    expect(await versionTexts(folder, '/b')).toEqual(['b']);
  });

  test('a reader whose files are removed under it gives each URL once', async () => {
    const { folder } = await make();
    const paths = ['/a', '/b', '/c'];
    for (const path of paths) await writeTurn(folder, [version(path, 'old')]);
    const given = [];
    for await (const line of readRecords(folder.reopen())) {
      given.push(line.url);
      if (given.length > 1) continue;
      await writeTurn(folder, [version('/c', 'new')]);
      await compactFolder(folder, { retention: { versions: 1 } });
      expect(await textOf(folder, line)).toBe('old');
    }
    expect(given).toEqual(paths.map(at));
  });
});

test('of two machines that compact one store at once, the second gives up', async () => {
  const { folder } = await crawlInStore();
  const elsewhere = CrawlFolder.inStore(`${dirname(folder.path)}/other`, folder, folder.store);
  await writeTurn(folder, [version('/a', 'a1')]);
  const askRetention = () => compactFolder(elsewhere, { keepsRetired: true }).then(() => ({}));
  expect(await compactFolder(folder, { askRetention })).toBeUndefined();
  expect(await latestTexts(folder)).toEqual(['/a a1']);
  expect(await folder.list('compacted')).toHaveLength(2);
});

test('a store that knows no conditional PUT is compacted all the same', async () => {
  const { s3, folder } = await crawlInStore();
  s3.onRequest = ({ headers }) => headers['if-none-match'] && [501, 'NotImplemented'];
  await writeTurn(folder, [version('/a', 'a1')]);
  expect(await compactFolder(folder)).toMatchObject({ kept: 1 });
});

test('a lease that is out hides nothing, whichever way it ends', async () => {
  const { folder } = await newCrawl();
  await writeTurn(folder, [version('/a', 'a1'), version('/b', 'b1')]);
  await writeTurn(folder, [version('/a', 'a2')], { lease: 'x.commits' });
  await writeTurn(folder, [version('/b', 'b2')], { lease: 'x.dies' });
  await compactFolder(folder, { unsettled: ['x.commits', 'x.dies'], retention: { versions: 1 } });
  await writeVoidList(folder, ['x.dies']);
  expect(await latestTexts(folder)).toEqual(['/a a2', '/b b1']);
});

test("a live writer's log is read on from where it was absorbed, and mending spares a WARC file with no log", async () => {
  const { folder, write } = await newCrawl();
  await write([version('/a', 'a1')]);
  await noteCommittedLengths(folder);
  await compactFolder(folder, { live: ['w1'] });
  await write([version('/b', 'b1')]);
  expect(await linesOf(folder)).toEqual(['page /a', 'page /b']);
  await compactFolder(folder);
  await mendFiles(folder, 'w1');
  expect([await latestTexts(folder), takeDamage(folder)]).toEqual([['/a a1', '/b b1'], undefined]);
});

test('a writer whose log was removed begins another', async () => {
  const { folder } = await newCrawl();
  const writer = new ArchiveWriter(folder, { writer: 'unknown', compress: true, software: 'test' });
  const log = await writer.write([version('/a', 'a1')], { lease: 'a', leasedAt: 1 });
  await compactFolder(folder);
  await expect.poll(() => writer.write([version('/b', 'b1')], { lease: 'b', leasedAt: 2 })).not.toBe(log);
  await writer.close();
  expect(await latestTexts(folder)).toEqual(['/a a1', '/b b1']);
});

test('followers meet no line as new, and one that was away misses none', async () => {
  const { folder, write, indexer, catalog, query } = await newCrawl();
  const index = await indexer();
  const catchUp = async () => {
    let count = 0;
    await index.catchUp({ onProgress: ({ indexed }) => (count = indexed) });
    return count;
  };
  const versions = new Versions(folder);
  const changes = async () => {
    await versions.catchUp(async () => []);
    return versions.changes({ limit: 9 }).map(({ cursor, after }) => `${cursor} ${after.title}`);
  };
  const given = [];
  async function* views() {
    await write([page('/a', 'heron', { title: 'a1' }), page('/b', 'heron', { title: 'b1' })]);
    await write([page('/a', 'egret', { title: 'a2', change: 'changed' })]);
    yield LogView.of(folder);
    expect(await catchUp()).toBe(3);
    const [first] = await changes();
    await compactFolder(folder);
    expect((await catalog().page(at('/a'))).record.title).toBe('a2');
    expect([await catchUp(), await changes()]).toEqual([0, [first]]);
    yield LogView.of(folder);
    for (const title of ['b2', 'b3']) {
      await write([page('/b', 'stork', { title, change: 'changed', visited: { hash: title } })], { writer: title });
      await compactFolder(folder);
    }
    expect([await catchUp(), (await changes()).length]).toEqual([1, 3]);
    yield LogView.of(folder);
  }
  for await (const { title } of followRecords(views())) given.push(title);
  versions.close();
  expect(given).toEqual(['b1', 'a2', 'b3']);
  expect([query('SELECT * FROM logs').length, query('SELECT * FROM hidden').length]).toEqual([1, 1]);

  await write([page('/b', 'lost', { title: 'b4' })], { writer: 'dies', lease: 'dies.1' });
  await catchUp();
  await compactFolder(folder, { unsettled: ['dies.1'] });
  await writeVoidList(folder, ['dies.1']);
  await catchUp();
  expect(query('SELECT title FROM pages ORDER BY url').map(({ title }) => title)).toEqual(['a2', 'b3']);
});

test('a period keeps every version that was current in it, and so does a change that waits', async () => {
  const { folder } = await newCrawl();
  const daysAgo = (days) => Date.now() - days * 86_400_000;
  for (const days of [40, 30, 20, 5])
    await writeTurn(folder, [version('/a', `${days}`)], { leasedAt: daysAgo(days) * 1000 });
  await writeTurn(folder, [version('/b', 'only')], { leasedAt: daysAgo(90) * 1000 });
  const ms = 10 * 86_400_000;
  expect(await isCompactionDue(folder, { ms })).toBe(true);
  await compactFolder(folder, { retention: { ms, keepFrom: daysAgo(25) } });
  expect(await versionTexts(folder, '/a')).toEqual(['30', '20', '5']);
  await compactFolder(folder, { retention: { ms, versions: 3 } });
  expect([await versionTexts(folder, '/a'), await versionTexts(folder, '/b')]).toEqual([['20', '5'], ['only']]);
  expect(await isCompactionDue(folder, { ms })).toBe(false);
  const [oldest] = await findLines(folder, fingerprint(at('/a')));
  expect((await readCompaction(folder)).historyWholeSince).toBe(oldest.leasedAt / 1000);
});

test('an old version stays while it has the only copy of a script', async () => {
  const { folder } = await newCrawl();
  const script = version('/app.js', 'code').records.map((record) =>
    record.type === 'response' ? { ...record, type: 'page-resource' } : record,
  );
  const withScript = (each) => ({ ...each, records: [...each.records, ...script] });
  await writeTurn(folder, [withScript(version('/a', 'a1'))]);
  await writeTurn(folder, [version('/a', 'a2')]);
  await compactFolder(folder, { retention: { versions: 1 } });
  expect(await versionTexts(folder, '/a')).toEqual(['a1', 'a2']);
  await writeTurn(folder, [withScript(version('/b', 'b1'))]);
  await compactFolder(folder, { retention: { versions: 1 } });
  expect(await versionTexts(folder, '/a')).toEqual(['a2']);
  expect(await textOf(folder, { warc: (await recordOf(folder, '/b')).resources[0] })).toBe('code');
});

test('a visit that points to a record which has moved meanwhile keeps its body', async () => {
  const { folder } = await newCrawl();
  const retention = { versions: 1 };
  await writeTurn(folder, [version('/a', 'body'), visit('/b')]);
  const original = ownPointer(folder, await recordOf(folder, '/a'));
  await compactFolder(folder, { retention });
  expect(await folder.has(original.file)).toBe(false);
  expect((await readEarlier(folder.reopen(), [original])).original).toEqual(
    ownPointer(folder, await recordOf(folder, '/a')),
  );
  await writeTurn(folder, [version('/a', 'a revisit', { original })]);
  for (let round = 0; round < 6; round++) {
    expect(await latestTexts(folder.reopen())).toEqual(['/a body']);
    await writeTurn(folder, [visit('/b')]);
    await compactFolder(folder, { retention });
  }
});

test('a detached crawl needs no baseline, and a baseline frees nothing until then', async () => {
  const { folder: earlier } = await newCrawl();
  const data = dirname(earlier.path);
  const later = await CrawlFolder.create(data, 'later');
  await buildOn(later, earlier);
  await writeTurn(earlier, [version('/a', 'a1')]);
  const original = ownPointer(earlier, await recordOf(earlier, '/a'));
  await writeTurn(later, [version('/a', 'a revisit', { original }), version('/b', 'b1')]);
  await writeTurn(earlier, [version('/a', 'a2')]);
  expect((await compactFolder(earlier, { retention: { versions: 1 } })).dependants).toEqual(['later']);
  expect((await compactFolder(later, { detaches: true })).imported).toBe(1);
  await noteDetached(later);
  expect([await dependantsOf(data, earlier), await readEarlier(later, [original])]).toEqual([[], undefined]);
  await earlier.remove();
  expect(await latestTexts(later.reopen())).toEqual(['/a a1', '/b b1']);
});

test('damage stops a compaction, and is still found after one', async () => {
  const { folder } = await newCrawl();
  await writeTurn(folder, [version('/a', 'a1'), version('/b', 'b1'), version('/c', 'c1')]);
  await compactFolder(folder, { keepsRetired: true });
  const { latest } = (await LogView.of(folder)).compaction;
  const path = folder.pathOf(latest.file);
  const whole = await readFile(path);
  await removeRetired(folder);
  const damageWith = async (change) => {
    await change();
    await latestTexts(folder);
    return takeDamage(folder);
  };
  const secondLine = whole.indexOf('\n') + 1;
  expect(await damageWith(() => rm(path))).toContain(`${path} at byte 0`);
  expect(await damageWith(() => writeFile(path, whole.subarray(0, secondLine)))).toContain(`at byte ${secondLine}`);
  expect(await damageWith(() => writeFile(path, whole.fill(0, secondLine, secondLine + 9)))).toContain(
    `at byte ${secondLine}`,
  );
  await expect(compactFolder(folder)).rejects.toThrow(/was not compacted.*--accept-loss/);
  await compactFolder(folder, { acceptsDamage: true });
  expect([await latestTexts(folder), takeDamage(folder)]).toEqual([['/a a1', '/c c1'], undefined]);
  await rm(folder.pathOf('compacted/00000002.json'));
  await expect(latestTexts(folder.reopen())).rejects.toThrow(/00000002.json is damaged or missing/);
});
