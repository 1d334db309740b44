import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { exportCrawl } from '../../../libs/export/index.ts';
import { FileNamer } from '../../../libs/export/names.ts';
import { scratchFolder, storedCrawl } from '../../support/stored.ts';

async function filesIn(path) {
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(await Promise.all(files.map(async (file) => [relative(path, file), await readFile(file)])));
}

async function exported(pages, options) {
  const path = join(await scratchFolder(), 'out');
  const { count } = await exportCrawl(await storedCrawl(pages), options, { path, overwrite: false });
  const files = await filesIn(path);
  expect(Object.keys(files)).toHaveLength(count);
  return files;
}

/** Each page's body is the name that it should get. */
async function expectNames(pages, options) {
  const files = await exported(pages, { format: 'files', ...options });
  expect(Object.entries(files).map(([name, body]) => [name, String(body)])).toEqual(
    Object.keys(files).map((name) => [name, name]),
  );
  expect(Object.keys(files)).toHaveLength(pages.length);
}

test('files are named after titles', () =>
  expectNames(
    [
      ['Home', 'Home.html'],
      ['HOME', 'HOME (2).html'],
      ['Home (2)', 'Home (2) (2).html'],
      ['Home (3)', 'Home (3).html'],
      ['Home', 'Home (4).html'],
      ['../../up: a\\b?', '_.._up_ a_b_.html'],
      ['con', '_con.html'],
      ['-rf \u202egpj.', 'rf gpj.html'],
      ['墙'.repeat(200), `${'墙'.repeat(40)}.html`],
      ['...', '9.html'],
      [null, '10.html'],
    ].map(([title, body], n) => ({ url: `http://a.test/${n}`, title, body })),
  ));

test('files that are not HTML are named after their URL and type', () =>
  expectNames([
    { url: 'http://a.test/docs/report.pdf', type: 'application/pdf', body: 'report.pdf' },
    { url: 'http://a.test/photo.php?id=1', type: 'image/jpeg', body: 'photo.jpg' },
    { url: 'http://a.test/blob', type: 'application/octet-stream', body: 'blob.bin' },
    { url: 'http://a.test/', body: 'a.test.html' },
  ]));

test('a download is named as its server says, safely', () =>
  expectNames(
    [
      ['Tides 2026.xlsx', 'Tides 2026.xlsx'],
      ['tides 2026.xlsx', 'tides 2026 (2).xlsx'],
      ['../con.a:b.txt', '_con.a_b.txt'],
      ['plain', 'plain.pdf'],
    ].map(([name, body], n) => ({
      url: `http://a.test/get.php?id=${n}`,
      type: 'application/pdf',
      received: `Content-Disposition: attachment; filename="${name}"\r\n`,
      body,
    })),
  ));

test('files can mirror URLs', () =>
  expectNames(
    [
      ['/', 'index.html'],
      ['/index.html', 'index (2).html'],
      ['/a.html', 'a.html'],
      ['/a.html/b.htm', 'a.html_/b.htm'],
      ['/c.html/d', 'c.html/d.html'],
      ['/c', 'c (2).html'],
      ['/list?page=2/3', 'list@page=2_3.html'],
      ['/..%2F..%2Fx/%E5%A2%99%00', '_.._x/墙.html'],
    ].map(([path, name]) => ({ url: `http://a.test:81${path}`, body: `a.test_81/${name}` })),
    { names: 'url' },
  ));

test('any text gives a safe name of its own', () => {
  const pieces = fc.constantFrom(
    '.',
    '..',
    '/',
    '\\',
    ' ',
    'a',
    'A',
    '.md',
    'nul',
    ' (2)',
    '\0',
    'é',
    'e\u0301',
    '\ud800',
  );
  const text = fc.oneof(fc.string({ unit: pieces, maxLength: 4 }), fc.string({ unit: 'binary', maxLength: 200 }));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.array(text, { maxLength: 3 }), text), { maxLength: 30 }), (claims) => {
      const namer = new FileNamer();
      const paths = claims.map(([folders, stem]) => namer.claim(folders, stem, '.md'));
      for (const name of paths.flatMap((path) => path.split('/'))) {
        expect(name).not.toMatch(/^$|^\.|[ .]$|[<>:"\\|?*\p{Cc}\p{Cs}]|^nul(\.|$)/iu);
        expect(Buffer.byteLength(name)).toBeLessThan(256);
      }
      const folded = paths.map((path) => path.normalize('NFD').toLowerCase());
      expect(new Set(folded).size).toBe(paths.length);
      expect(folded.filter((path) => folded.some((other) => other.startsWith(`${path}/`)))).toEqual([]);
    }),
  );
});

test('a file holds the decompressed bytes unchanged, and error pages come only when asked for', async () => {
  const body = Buffer.from('<meta charset=gbk><title>\xb7\xc0\xbb\xf0\xc7\xbd</title>', 'latin1');
  const pages = [
    { url: 'http://a.test/', body, gzip: true },
    { url: 'http://a.test/gone', body: 'No', status: 404 },
  ];
  expect(await exported(pages, { format: 'files' })).toEqual({ '防火墙.html': body });
  expect(await exported(pages, { format: 'files', status: ['404'] })).toEqual({ 'gone.html': Buffer.from('No') });
});

test('overwrite replaces files of the same name, keeps the rest, and follows no link', async () => {
  const [path, elsewhere] = [await scratchFolder(), await scratchFolder()];
  const folder = await storedCrawl(['a', 'b'].map((host) => ({ url: `http://${host}.test/`, body: 'new' })));
  await mkdir(join(path, 'a.test'));
  for (const name of ['index.html', 'notes.txt']) await writeFile(join(path, 'a.test', name), 'mine');
  await symlink(elsewhere, join(path, 'b.test'));
  const options = { format: 'files', names: 'url' };
  await expect(exportCrawl(folder, options, { path, overwrite: false })).rejects.toThrow(/not empty/);
  await exportCrawl(folder, options, { path, overwrite: true });
  const [fresh, mine] = [Buffer.from('new'), Buffer.from('mine')];
  expect(await filesIn(path)).toEqual({
    'a.test/index.html': fresh,
    'a.test/notes.txt': mine,
    'b.test/index.html': fresh,
  });
  expect(await readdir(elsewhere)).toEqual([]);
});

test('markdown has a file with front matter for each successful page that has text', async () => {
  const url = 'http://a.test/guide/intro.html';
  const title = 'Intro: "x"\n---\nurl: no';
  const files = await exported(
    [
      { url, title, body: '<html lang=en><nav>Menu</nav><h1>Intro</h1><p>See <a href=next>this</a>.<p class=x>Gone' },
      { url: 'http://a.test/gone', body: 'No', status: 404 },
      { url: 'http://a.test/a.txt', body: 'Text', type: 'text/plain' },
      { url: 'http://a.test/a.png', body: 'PNG', type: 'image/png' },
    ],
    { format: 'markdown', remove: ['.x'] },
  );
  expect(Object.keys(files).sort()).toEqual(['a.test/a.txt.md', 'a.test/guide/intro.md']);
  expect(String(files['a.test/a.txt.md'])).toMatch(/---\n\n```text\nText\n```\n$/);
  const [, matter, body] = String(files['a.test/guide/intro.md']).split(/^---$/m);
  const digest = expect.stringMatching(/^sha256:/);
  expect(parse(matter)).toEqual({ url, title, fetchedAt: '2026-01-02T03:04:05.678Z', digest, lang: 'en' });
  expect(body).toBe('\n\n# Intro\n\nSee [this](http://a.test/guide/next).\n');
});

test('markdown gives a folder and its index.html one file, and can link files to each other', async () => {
  const home =
    '<a href="/d">moved</a> <a href="/d/a b.html#x">a</a> <a href="/index.html#top">top</a> <a href=/no>no</a>';
  const pages = [
    { url: 'http://a.test/', body: home },
    { url: 'http://a.test/index.html', body: `${home}<!-- served later -->` },
    { url: 'http://a.test/d', status: 301, location: 'http://a.test/d/', body: '' },
    { url: 'http://a.test/d/', body: '<a href="../index.html">up</a>' },
    { url: 'http://a.test/d/index.html', body: 'Another page' },
    { url: 'http://a.test/d/a%20b.html', body: '<a href="index.html">other</a>' },
  ];
  const bodiesOf = async (options) =>
    Object.fromEntries(
      Object.entries(await exported(pages, { format: 'markdown', ...options })).map(([name, file]) => [
        name,
        String(file).split('---\n\n')[1].trim(),
      ]),
    );
  const relative = await bodiesOf({ relativeLinks: true });
  expect(relative).toEqual({
    'a.test/index.md': '[moved](d/index.md) [a](d/a%20b.md#x) [top](#top) [no](http://a.test/no)',
    'a.test/d/index.md': '[up](../index.md)',
    'a.test/d/index (2).md': 'Another page',
    'a.test/d/a b.md': '[other](index%20%282%29.md)',
  });
  const absolute = await bodiesOf({});
  expect(Object.keys(absolute)).toEqual(Object.keys(relative));
  expect(absolute['a.test/d/index.md']).toBe('[up](http://a.test/index.html)');
});
