import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../../libs/base/index.ts';
import { parseSeed, readSeedList } from '../../../libs/seeds/index.ts';

describe('a seed', () => {
  test.each([
    ['HTTP://Example.com:80/a#b', 'http://example.com/a', false, false],
    ['https:/example.com/my page', 'https://example.com/my%20page', false, false],
    ['http://intranet', 'http://intranet/', false, false],
    ['https://example.com/@ada?at=1:2@3', 'https://example.com/@ada?at=1:2@3', false, false],
    ['http://127.1/', 'http://127.0.0.1/', false, true],
    [' “example.com”\u200b ', 'https://example.com/', true, false],
    ['<//example.com/a,b>', 'https://example.com/a,b', true, false],
    ['münchen.example', 'https://xn--mnchen-3ya.example/', true, false],
    ['пример.рф', 'https://xn--e1afmkfd.xn--p1ai/', true, false],
    ['example.com:8080', 'http://example.com:8080/', true, false],
    ['example.com:80', 'http://example.com/', true, false],
    ['example.com:443', 'https://example.com/', true, false],
    ['example.com:8443/a', 'https://example.com:8443/a', true, false],
    ['web:3000', 'http://web:3000/', true, false],
    ['localhost:8080/x', 'http://localhost:8080/x', true, true],
    ['192.0.2.1', 'http://192.0.2.1/', true, true],
    ['[::1]:81', 'http://[::1]:81/', true, true],
    ['::1', 'http://[::1]/', true, true],
  ])('%j', (text, url, isSchemeless, hasLiteralHost) =>
    expect(parseSeed(text)).toEqual({ url, isSchemeless, hasLiteralHost }),
  );

  test.each([
    [/is not a URL/, ['', 'hello', 'N/A', '12', '3.5', '12:30', '1.2.2024', 'e.g.', '/a.com', 'Note: this', 'a.com,b']],
    [/is not a URL/, ['http://', 'https://https://a.com', 'http//a.com', 'a.com:99999', 'http://a..com']],
    [/only http/, ['ftp://a.com', 'file:///a', 'tel:123', 'javascript:go()', 'htps://a.com']],
    [/e-mail/, ['ada@a.com', 'mailto:ada@a.com']],
    [/--seeds-file/, ['seeds.txt']],
    [/by itself/, ['https://a.com/x https://b.com/']],
    [/too long/, [`a.com/${'x'.repeat(20_000)}`]],
    [/^"a \[2J.com" has characters/, ['a\x1b[2J.com']],
  ])('%s', (problem, texts) => {
    for (const text of texts) expect(parseSeed(text), text).toEqual({ problem: expect.stringMatching(problem) });
  });

  test.each([
    'https://ada:secret@a.com/',
    'ada:secret@a.com',
    'ftp://ada:secret@a.com',
    'https://secret@a.com',
    'https://ada:se/#@secret@a.com',
  ])('the password of %s is shown nowhere', async (text) => {
    const rows = await read(`b.com\n${text}`);
    expect(rows[1]).toHaveProperty('problem');
    expect(JSON.stringify(rows)).not.toContain('secret');
  });
});

function read(content, options = {}) {
  const input = Readable.from([Buffer.from(content)]);
  return Readable.from(readSeedList(input, { name: 'seeds', ...options })).toArray();
}
const outline = async (content, options?) =>
  (await read(content, options)).map((row) => row.url ?? `problem on line ${row.line}`);

describe('a list', () => {
  const [A, B] = ['https://a.example/', 'https://b.example/x'];

  test.each([
    ['clean', `${A}\n${B}\n`],
    ['untidy', `\ufeff# sites\r\n\r\n  "a.example"  \r\n// later\r\n\t'${B}', # why\r\n`],
    ['UTF-16', Buffer.from(`\ufeff${A}\r\n${B}`, 'utf16le')],
    ['indented with tabs', `${A}\n\t${B}\t`],
    ['in the second column', `,url,\n,${A},\n,${B},`],
    ['a Markdown fence', `\`\`\`csv\nname,url\nAcme,${A}\nB,${B}\n\`\`\``],
    ['a header with dots', `id,company.url\n1,${A}\n2,${B}`],
    ['bullets', `- ${A}\n2. ${B}`],
    ['commas at the ends', `${A},\n${B},`],
    ['one column with a title', `Our list\n\n"Website"\n"${A}"\n""\n"${B}"`],
    ['a header', `name,url,mail\nAcme,${A},x@a.example\n"B, Inc.",${B},y@b.example`],
    ['a header in any language', `Firma;Netz;Preis\nAcme;a.example;3,5\nB;b.example/x;1.200,00`],
    ['a title and empty rows', `Website list,,\n,,\n#,Site,Note\n1,${A},"two\nlines"\n,,\n# gone\n#2,${B},`],
    ['a title with a URL', `Source,https://crm.example\nname,url\nAcme,${A}\nB,${B}`],
    ['sep=', `sep=|\nurl|note\n${A}|a,b\n${B}|c`],
    ['tabs', `${A}\tAcme, Inc.\n${B}\tB`],
    ['no header', `1,a.example\n2,b.example/x`],
    ['no header, URLs first', `${A},Acme Inc\n${B},B`],
    ['short rows', `url,note\n${A}\n${B}`],
    ['stray quotes', `name,url\n"Acme,${A}\n"B" 5" disks,${B}`],
  ])('%s', async (_, content) => expect(await outline(content)).toEqual([A, B]));

  test('a comma stays in the URL of a plain list, and splits a CSV file', async () => {
    const urls = [`${A}@1,2;3`, `${A}@4,5;6`];
    expect(await outline(urls.join('\n'))).toEqual(urls);
    expect(await outline(urls.map((url) => `${url} # a, b`).join('\n'))).toEqual(urls);
    expect(await outline(['url', ...urls].join('\n'), { name: 'a.csv' })).toEqual(urls);
    expect(await outline(`${A},Acme\n${B},B`, { name: 'a.csv' })).toEqual([A, B]);
  });

  test('a bad row is reported by its line, and the rest go on', async () => {
    expect(await outline(`oops\n${A}\n\n12\n${B}`)).toEqual(['problem on line 1', A, 'problem on line 4', B]);
    expect(await outline(`A,${A}\nC,no website\nB,${B}`)).toEqual([A, 'problem on line 2', B]);
    for (const bad of ['not a url', 'no link, sorry']) {
      expect(await outline(`${bad}\n${A}\n${B},y`)).toEqual(['problem on line 1', A, `${B},y`]);
    }
    expect(await read(`name,url\n"A\nB",n/a\nC,\nD, a.example`)).toEqual([
      { line: 2, typed: 'n/a', problem: expect.stringContaining('not a URL') },
      { line: 4, typed: '', problem: expect.stringContaining('Column 2 is empty') },
      { line: 5, typed: 'a.example', url: A, isSchemeless: true, hasLiteralHost: false },
    ]);
  });

  test('in Windows-1252, only the URLs have to be ASCII', async () => {
    const table = `Übersicht;;\r\nFirma;Netz;Straße\r\nMüller;${A};Große Allee\r\n"Café; Bar";${B};\x80 5\r\n`;
    expect(await outline(Buffer.from(table, 'latin1'))).toEqual([A, B]);
    const byName = read(Buffer.from(table, 'latin1'), { column: 'Straße' });
    await expect(byName).rejects.toThrow(/^seeds, line 2: .*Save the file as UTF-8/);
  });

  test.each(['müller.example', 'https://a.example/größe', '\x93a.example\x94', 'a.example\xa0'])(
    '%j in Windows-1252 is reported, even where a header could be',
    async (url) => {
      expect(await read(Buffer.from(`Müller;${url}\nB;${B}`, 'latin1'))).toMatchObject([
        { line: 1, problem: expect.stringContaining('Save the file as UTF-8') },
        { line: 2, url: B },
      ]);
    },
  );

  test('UTF-16 with no BOM is refused', () =>
    expect(read(Buffer.from(`${A}\n${B}`, 'utf16le'))).rejects.toThrow(/^seeds, line 1: .*Save it as UTF-8/));

  test('two columns of URLs need --seeds-column', async () => {
    const table = `name,Home,Blog\nAcme,${A},${B}`;
    await expect(read(table)).rejects.toThrow(/2 \("Home"\), 3 \("Blog"\).*--seeds-column/);
    expect(await outline(table, { column: 'blog' })).toEqual([B]);
    expect(await outline(table, { column: '2' })).toEqual([A]);
    expect(await outline(`${A},${B}`, { column: '2' })).toEqual([B]);
    expect(await outline(`Home\n${A}`, { column: 'Home' })).toEqual([A]);
    for (const column of ['shop', '0', '4']) await expect(read(table, { column })).rejects.toThrow(/no column.*"Home"/);
  });

  test.each([
    ['PK\x03\x04\x14\0\x06\0', /save the sheet as CSV/],
    ['{\\rtf1\\ansi a.example}', /not plain text/],
    [gzipSync('a.example\n'.repeat(9)), /not plain text/],
  ])('a file that is not text is refused', (content, message) => expect(read(content)).rejects.toThrow(message));

  test('rows come before the input ends, and keep their lines across batches', async () => {
    let written = 0;
    async function* table() {
      yield Buffer.from('note,url\r\n');
      for (; written < 30_000; written++) yield Buffer.from(`"a\r\nb\r\nc",s${written}.example\r\n`);
    }
    let count = 0;
    for await (const row of readSeedList(table(), { name: 'seeds' })) {
      if (row.url !== `https://s${count}.example/` || row.line !== 2 + 3 * count || written > count + 15_000) break;
      count++;
    }
    expect(count).toBe(30_000);
  });

  test('any bytes give rows in order, or a UsageError', async () => {
    const words = fc.constantFrom(...'\n \r , ; \t " # : @ / url a.example http:// sep= [::1]'.split(' '));
    const parts = fc.array(fc.oneof({ arbitrary: words, weight: 20 }, { arbitrary: fc.uint8Array(), weight: 1 }), {
      maxLength: 60,
      size: 'max',
    });
    const holds = async (some) => {
      const rows = await read(Buffer.concat(some.map((part) => Buffer.from(part)))).catch((error) => {
        expect(error).toBeInstanceOf(UsageError);
        return [];
      });
      for (const [index, row] of rows.entries()) {
        expect(row.line).toBeGreaterThan(rows[index - 1]?.line ?? 0);
        if ('url' in row) expect(new URL(row.url).href).toBe(row.url);
        else expect(row.problem).toMatch(/^\P{Cc}+$/u);
      }
    };
    await fc.assert(fc.asyncProperty(parts, holds), { seed: 1, numRuns: 1500 });
  });
});
