import * as fs from 'node:fs';
import { rename, rmdir, unlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { describeExport, exportCrawl } from '../../../libs/export/index.ts';
import { tryLockFile } from '../../../libs/storage/index.ts';
import { scratchFolder, storedCrawl, storePages } from '../../support/stored.ts';

vi.mock('node:fs/promises', { spy: true });

const page = (path, text, more = {}) => ({
  url: `https://a.example${path}`,
  body: `<title>Home</title><nav>${Math.random()}</nav><main><p>${text}</p></main>`,
  ...more,
});

async function synced(pages, usual = {}) {
  const folder = await storedCrawl(pages);
  const out = join(await scratchFolder(), 'out');
  const files = () =>
    fs
      .readdirSync(out, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.parentPath.includes('.weft-sync'))
      .map((entry) => relative(out, join(entry.parentPath, entry.name)))
      .sort();
  const inodes = () => Object.fromEntries(files().map((name) => [name, fs.statSync(join(out, name)).ino]));
  const sync = ({ overwrite = false, ...options } = {}) =>
    exportCrawl(folder, { format: 'markdown', sync: true, ...usual, ...options }, { path: out, overwrite });
  await sync();
  const path = (name) => join(out, name);
  const read = (name) => fs.readFileSync(path(name), 'utf8');
  return { folder, sync, files, inodes, path, read, store: (more) => storePages(folder, more) };
}

test('a sync touches only the files of pages that were added, say something else or are gone', async () => {
  const { sync, store, inodes, read, path } = await synced(
    ['/edited', '/same', '/old/gone', '/moved', '/down', '/walled'].map((each) => page(each, 'Before.')),
  );
  const before = inodes();
  await store([
    page('/edited', 'After.'),
    page('/same', 'Before.', { fetchedAt: '2026-02-02T00:00:00.000Z' }),
    page('/new', 'New.'),
    page('/old/gone', 'Not found', { status: 404 }),
    page('/moved', '', { status: 301, location: 'https://a.example/new' }),
    { url: 'https://a.example/down', outcome: 'failed', reason: 'timeout' },
    page('/walled', '', { status: 302, location: 'https://a.example/login' }),
  ]);
  const summary = await sync();
  expect(describeExport(summary, 'markdown', 'out')[0]).toBe('Synced out: 1 added, 1 changed, 2 removed, 1 unchanged.');
  const after = inodes();
  expect(Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name])).toEqual(
    ['edited', 'moved', 'old/gone', 'new'].map((name) => `a.example/${name}.md`),
  );
  expect(read('a.example/edited.md')).toContain('After.');
  expect(fs.existsSync(path('a.example/old'))).toBe(false);
  expect((await sync()).synced).toEqual({ added: 0, changed: 0, removed: 0, unchanged: 3, kept: 0 });
});

test('a page whose file is current is not read', async () => {
  const { sync, folder } = await synced([page('/a', 'Text.')]);
  fs.rmSync(folder.pathOf('warc'), { recursive: true });
  expect((await sync()).synced.unchanged).toBe(1);
  await expect(sync({ remove: ['p'] })).rejects.toThrow('damaged or missing');
});

test("a page keeps its file's name, whatever the order of the logs", async () => {
  const { sync, store, files, read } = await synced([page('/a', 'A'), page('/b', 'B')], { format: 'files' });
  await store([page('/c', 'C'), page('/a', 'A again'), page('/b', 'B as text', { type: 'text/plain' })]);
  await sync();
  expect(files()).toEqual(['Home (3).html', 'Home.html', 'b.txt']);
  expect(read('Home.html')).toContain('A again');
  await expect(sync({ names: 'url' })).rejects.toThrow('is synced with --format files. Give the same again');
});

test('of a folder and its index.html, the one that has the file keeps it', async () => {
  const { sync, store, files, read } = await synced([page('/', 'One.'), page('/index.html', 'One.')]);
  await store([page('/', 'Two.')]);
  await sync();
  expect(files()).toEqual(['a.example/index.md']);
  expect(read('a.example/index.md')).toContain('Two.');
});

test('relative links follow the pages that come', async () => {
  const { sync, store, read } = await synced([page('/a', '<a href=/b>To b</a>')], { relativeLinks: true });
  await store([page('/b', 'B.')]);
  await sync();
  expect(read('a.example/a.md')).toContain('[To b](b.md)');
});

test('a filter removes no file, unless the page itself has withdrawn', async () => {
  const { sync, store, files } = await synced([page('/a', 'A'), page('/b', 'B')], { indexable: true });
  await store([page('/b', 'B', { noindex: true })]);
  await sync({ exclude: ['/a'] });
  expect(files()).toEqual(['a.example/a.md']);
});

test("other people's files, edits and links are left alone", async () => {
  const { sync, store, path, read, files } = await synced(['/a', '/b', '/lost'].map((each) => page(each, 'Text.')));
  const outside = await scratchFolder();
  fs.symlinkSync(outside, path('a.example/linked'));
  for (const name of ['a', 'b', 'c', 'notes']) fs.writeFileSync(path(`a.example/${name}.md`), 'Mine.');
  fs.rmSync(path('a.example/lost.md'));
  await store([page('/a', 'New.'), page('/b', '', { status: 410 }), page('/c', 'New.'), page('/linked/d', 'New.')]);
  expect(await sync()).toMatchObject({ synced: { added: 1, removed: 0, kept: 1 }, leftOut: { 'in-the-way': 3 } });
  const mine = () => files().filter((name) => read(name) === 'Mine.');
  expect(mine()).toHaveLength(4);
  await sync({ overwrite: true });
  expect(mine()).toEqual(['a.example/b.md', 'a.example/notes.md']);
  expect(fs.readdirSync(outside)).toEqual([]);
});

test.each(Object.entries({ rename, unlink, rmdir }))(
  'a sync that is cut off at its first %s is made up for',
  async (_, call) => {
    const { sync, store, files, read } = await synced([page('/a', 'One.'), page('/b/c', 'One.')]);
    await store([page('/a', 'Two.'), page('/b/c', '', { status: 404 })]);
    call.mockImplementationOnce(() => {
      throw new Error('killed');
    });
    await expect(sync()).rejects.toThrow('killed');
    expect(read('a.example/a.md')).toContain('One.');
    expect((await sync()).leftOut).toEqual({ 'http-error': 1 });
    expect(files()).toEqual(['a.example/a.md']);
    expect(read('a.example/a.md')).toContain('Two.');
  },
);

test('a second sync at once, a damaged list and a format of one file are refused', async () => {
  const { sync, path } = await synced([page('/a', 'A')]);
  await expect(sync({ format: 'csv' })).rejects.toThrow('--sync does not apply to csv');
  const release = await tryLockFile(path('.weft-sync/lock'));
  await expect(sync()).rejects.toThrow('Another export is syncing');
  release();
  fs.writeFileSync(path('.weft-sync/files.sqlite'), 'junk'.repeat(2000));
  await expect(sync()).rejects.toThrow('If it is damaged, delete it');
  fs.rmSync(path('.weft-sync'), { recursive: true });
  expect(await sync()).toMatchObject({ synced: { unchanged: 1 }, leftOut: {} });
});
