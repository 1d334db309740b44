import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile, symlink, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { UsageError, UserError } from '../../../libs/base/index.ts';
import { EXPORT_FORMATS, exportCrawl, takesOption } from '../../../libs/export/index.ts';
import { StringCounter } from '../../../libs/export/string-counter.ts';
import { BLANK_RECORD } from '../../../libs/model/index.ts';
import { scratchFolder, storedCrawl, storePages } from '../../support/stored.ts';

async function exported(folder, options) {
  const parts = [];
  const stream = new Writable({ write: (part, _, done) => done(void parts.push(part)) });
  const { count } = await exportCrawl(folder, { format: 'jsonl', ...options }, { stream });
  return { count, text: Buffer.concat(parts).toString() };
}

const recordsOf = async (folder, options = {}) =>
  (await exported(folder, options)).text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

const rowsOf = async (folder, options) => parse((await exported(folder, options)).text, { bom: true, columns: true });

const manyPages = (length) => Array.from({ length }, (_, n) => ({ url: `http://a.test/${n}`, body: `<p>${n}` }));

const site = [
  { url: 'http://a.test/home', body: '<title>Home</title><nav>Menu</nav><p>Welcome.' },
  { url: 'http://a.test/copy', body: '<title>Home</title><nav>Menu</nav><p>Welcome.', gzip: true },
  { url: 'http://a.test/gone', body: 'No', status: 404 },
  { url: 'http://a.test/lost', body: 'No', status: 410 },
  { url: 'http://xn--bcher-kva.test:8080/logo', body: '<svg/>', type: 'image/svg+xml' },
  { url: 'https://b.test/strict', body: '<p>X</p>', type: 'application/xhtml+xml' },
  { url: 'https://b.test/slow', outcome: 'failed', reason: 'timeout' },
  { url: 'https://b.test/private', reason: 'robots' },
  { url: 'https://c.test/away', reason: 'out-of-scope', kind: 'refusal' },
  { url: 'http://a.test/robots.txt', body: '', type: 'text/plain', kind: 'robots' },
];

function placeAmongCopies(url) {
  const rank = ['copy', 'home', 'strict'].indexOf(url.split('/').pop());
  return rank === -1 ? undefined : { group: 1, rank };
}

describe('filters', () => {
  test('`unique` keeps the canonical one of equal pages', async () => {
    const canonical = 'http://a.test/b';
    const folder = await storedCrawl(
      ['a', 'b', 'c'].map((path) => ({ url: `http://a.test/${path}`, body: 'x', canonical })),
    );
    expect(await recordsOf(folder, { unique: true })).toMatchObject([{ url: canonical }]);
  });

  test.each([
    [{}, 'home copy gone lost logo strict slow'],
    [{ skipped: true }, 'home copy gone lost logo strict slow private away'],
    [{ status: ['404'] }, 'gone'],
    [{ status: ['4XX'] }, 'gone lost'],
    [{ status: ['405-499', '301,404'] }, 'gone lost'],
    [{ type: ['text/html'], status: ['2xx'] }, 'home copy'],
    [{ type: ['html'], status: ['200'] }, 'home copy strict'],
    [{ type: ['IMAGE/*'] }, 'logo'],
    [{ type: ['svg'] }, 'logo'],
    [{ host: ['Bücher.test'] }, 'logo'],
    [{ host: ['bücher.test:81', 'b.test:443'] }, 'strict slow'],
    [{ reason: ['timeout'] }, 'slow'],
    [{ reason: ['robots', 'out-of-scope'] }, 'private away'],
    [{ include: ['/lo*'] }, 'lost logo'],
    [{ unique: true }, 'home gone lost logo strict slow'],
    [{ unique: true, include: ['/copy'] }, 'copy'],
    [{ unique: true, placeAmongCopies }, 'copy gone lost logo slow'],
    [{ unique: true, placeAmongCopies, exclude: ['/copy'] }, 'home gone lost logo slow'],
  ])('%j gives %s', async (options, names) => {
    const records = await recordsOf(await storedCrawl(site), options);
    expect(records.map(({ url }) => url.split('/').pop()).join(' ')).toBe(names);
  });

  test.each([
    [{ format: 'constructor' }, /no format.*jsonl, csv/],
    [{ status: ['ok'] }, /--status/],
    [{ status: ['300-200'] }, /--status/],
    [{ type: ['a/b/c'] }, /--type/],
    [{ host: ['http://a.test/'] }, /--host/],
    [{ reason: ['robot'] }, /--reason.*robots/],
    [{ include: ['re:('] }, /\(/],
    [{ names: 'url' }, /--names.*--format files/],
    [{ format: 'links', text: true }, /--text/],
    [{ format: 'files', names: 'hash' }, /--names/],
    [{ format: 'markdown', select: 'a[' }, /--select/],
    [{ format: 'markdown', remove: ['p', ':nope'] }, /--remove/],
    [{ format: 'markdown', select: '' }, /--select/],
  ])('%j is refused before anything is written', async (options, message) => {
    const out = await scratchFolder();
    const destination = { path: join(out, 'new', 'out'), overwrite: false };
    const error = await exportCrawl(await storedCrawl([]), { format: 'jsonl', ...options }, destination).catch(
      (e) => e,
    );
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(message);
    expect(await readdir(out)).toEqual([]);
  });

  test('the tally behind `unique` stays exact as it grows', () => {
    const tally = new StringCounter();
    const keys = Array.from({ length: 5000 }, (_, n) => `key ${n}`);
    expect(new Set(keys.map((key) => tally.add(key)))).toEqual(new Set([1]));
    expect(new Set(keys.map((key) => tally.add(key)))).toEqual(new Set([2]));
    expect(tally.has('another')).toBe(false);
  });
});

describe('jsonl', () => {
  test("gives each URL's latest record once, with only the public keys", async () => {
    const folder = await storedCrawl([{ url: 'http://a.test/', body: '<title>Old</title>' }]);
    await storePages(folder, [{ url: 'http://a.test/', body: '<title>New</title>' }]);
    const records = await recordsOf(folder);
    expect(records).toMatchObject([{ title: 'New' }]);
    expect(Object.keys(records[0])).toEqual(Object.keys(BLANK_RECORD));
  });

  test("adds the main text, read in the page's encoding", async () => {
    const korean = Buffer.concat([Buffer.from('<meta charset=euc-kr><p>'), Buffer.from('c7d1b1db', 'hex')]);
    const folder = await storedCrawl([site[1], { url: 'http://a.test/ko', body: korean }, site[4], site[6]]);
    expect(await recordsOf(folder, { text: true })).toMatchObject([
      { text: 'Welcome.' },
      { text: '한글', lang: 'ko' },
      { text: null },
      { text: null },
    ]);
  });

  test('escapes what a terminal would obey', async () => {
    const title = 'a\u001b[2J\u009b2J\u2028';
    const { text } = await exported(await storedCrawl([{ ...site[0], title }]), {});
    expect(text.trimEnd()).toMatch(/^[ -~]+$/);
    expect(JSON.parse(text).title).toBe(title);
  });
});

describe('csv and links', () => {
  test('text stays text, after a byte order mark', async () => {
    const titles = ['=1+1', '\u0001@SUM(A1)', '-2+3', '-2.5', 'a;=1', '防火墙, "x"\ny', '\u001b[31mred'];
    const folder = await storedCrawl(titles.map((title, n) => ({ url: `http://a.test/${n}`, body: '', title })));
    const { text } = await exported(folder, { format: 'csv' });
    expect(text).toMatch(/^\ufeffurl,status,.*,"a;=1",/s);
    const rows = await rowsOf(folder, { format: 'csv' });
    const expected = ["'=1+1", "'@SUM(A1)", "'-2+3", '-2.5', 'a;=1', '防火墙, "x"\ny', '[31mred'];
    expect(rows.map(({ title }) => title)).toEqual(expected);
    expect(rows[0]).toMatchObject({ status: '200', reason: '', truncated: 'false' });
  });

  test('fields become columns', async () => {
    const folder = await storedCrawl([
      { ...site[0], fields: { price: '9', title: 'Mine', 'fields.title': 'Too' } },
      { ...site[2], fields: { fans: ['a', 'b'], constructor: [{ n: 1 }] } },
    ]);
    expect(await rowsOf(folder, { format: 'csv', text: true })).toMatchObject([
      {
        title: 'Home',
        price: '9',
        'fields.title': 'Mine',
        'fields.fields.title': 'Too',
        constructor: '',
        text: 'Welcome.',
      },
      { price: '', fans: '["a","b"]', constructor: '[{"n":1}]' },
    ]);
  });

  test('links are read from the stored pages', async () => {
    const body = '<base href="/d/"><a href="x#top">=X</a> <a href="//b.test">B</a>';
    const folder = await storedCrawl([{ url: 'http://a.test/', body, gzip: true }, { ...site[2], body }, site[6]]);
    expect(await exported(folder, { format: 'links' })).toEqual({
      count: 2,
      text: "\ufefffrom,to,anchor\nhttp://a.test/,http://a.test/d/x,'=X\nhttp://a.test/,http://b.test/,B\n",
    });
  });
});

describe('destinations', () => {
  test('a file is replaced only with overwrite', async () => {
    const [folder, out] = [await storedCrawl(site), await scratchFolder()];
    const path = join(out, 'pages.jsonl');
    await writeFile(path, 'mine');
    await expect(exportCrawl(folder, { format: 'jsonl' }, { path, overwrite: false })).rejects.toThrow(/--overwrite/);
    expect(await readFile(path, 'utf8')).toBe('mine');
    expect(await exportCrawl(folder, { format: 'jsonl' }, { path, overwrite: true })).toEqual({
      count: 7,
      leftOut: { skipped: 1 },
      incomplete: {},
    });
    expect(await readFile(path, 'utf8')).toBe((await exported(folder, {})).text);
    expect(await readdir(out)).toEqual(['pages.jsonl']);
  });

  test.each(['links', 'files', 'markdown', 'warc', 'wacz'])(
    '%s of a damaged crawl is written, and fails',
    async (format) => {
      const [folder, out] = [await storedCrawl(manyPages(3)), await scratchFolder()];
      const [{ file, size }] = await folder.list('warc');
      await truncate(folder.pathOf(file), size - 20);
      const error = await exportCrawl(folder, { format }, { path: join(out, 'out'), overwrite: false }).catch((e) => e);
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).toContain(file);
      expect(await readdir(out)).toEqual(['out']);
    },
  );

  test('an export that is stopped leaves nothing', async () => {
    const [folder, out, stop] = [await storedCrawl(site), await scratchFolder(), new AbortController()];
    const options = { format: 'files', signal: stop.signal, unique: true, placeAmongCopies: () => stop.abort() };
    await expect(exportCrawl(folder, options, { path: join(out, 'out'), overwrite: false })).rejects.toThrow(/abort/);
    expect(await readdir(out)).toEqual([]);
  });

  test('places that cannot take the export are named', async () => {
    const [folder, out] = [await storedCrawl(site), await scratchFolder()];
    await writeFile(join(out, 'file'), '');
    await symlink(folder.path, join(out, 'link'));
    const to = (format, path) => exportCrawl(folder, { format }, { path, overwrite: true });
    await expect(to('jsonl', out)).rejects.toThrow(/is a folder/);
    await expect(to('files', join(out, 'file'))).rejects.toThrow(/is a file/);
    await expect(to('jsonl', join(out, 'file', 'x'))).rejects.toThrow(/^Cannot export to/);
    await expect(to('jsonl', join(out, 'link', 'log', 'x.jsonl'))).rejects.toThrow(/crawl's own folder/);
    await expect(exported(folder, { format: 'markdown' })).rejects.toThrow(/--out/);
  });

  test('a stalled stream holds the export back, and its closing ends it', async () => {
    const folder = await storedCrawl(manyPages(2000));
    for (const format of ['jsonl', 'wacz']) {
      const stream = new Writable({ write: () => setImmediate(() => stream.destroy()) });
      expect((await exportCrawl(folder, { format }, { stream })).count).toBeLessThan(2000);
    }
  });

  test('a closed pipe ends the export quietly, and another error does not', async () => {
    const folder = await storedCrawl(manyPages(2000));
    const reader = spawn(process.execPath, ['-e', 'process.stdin.once("data", () => process.exit())']);
    const exited = once(reader, 'exit');
    expect((await exportCrawl(folder, { format: 'jsonl' }, { stream: reader.stdin })).count).toBeLessThan(2000);
    await exited;
    const stream = new Writable({ write: (_, __, done) => done(new Error('disk full')) });
    await expect(exportCrawl(folder, { format: 'jsonl' }, { stream })).rejects.toThrow('disk full');
  });
});

test('the manual lists every format and every key of a record', async () => {
  const manual = await readFile(new URL('../../../docs/exports.md', import.meta.url), 'utf8');
  for (const name of Object.keys({ ...EXPORT_FORMATS, ...BLANK_RECORD })) expect(manual).toContain(`| \`${name}\` |`);
});

test('a format is said to take just the options that it does not refuse', async () => {
  const folder = await storedCrawl(manyPages(1));
  const samples = { status: ['200'], unique: true, text: true, names: 'url', chunkSize: 500, relativeLinks: true };
  for (const format of Object.keys(EXPORT_FORMATS)) {
    for (const [option, value] of Object.entries(samples)) {
      const refusal = await exported(folder, { format, [option]: value }).then(() => '', String);
      expect(refusal.includes('does not apply'), `${format} ${option}`).toBe(!takesOption(format, option));
    }
  }
});
