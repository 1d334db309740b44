import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkCrawlFile, crawlFileSchema, maskSecrets, readCrawlFile } from '../../../libs/config/index.ts';
import { Document } from '../../../libs/content/document/index.ts';
import { findForm, submissionOf } from '../../../libs/extensions/login/form.ts';
import { FieldPicker } from '../../../libs/extensions/rules/fields.ts';
import { RulePage } from '../../../libs/extensions/rules/page.ts';
import { fillTemplate } from '../../../libs/extensions/rules/templates.ts';
import { Jar, parseCookieFile, storedForm } from '../../../libs/http/cookies/index.ts';
import { compileRoute } from '../../../libs/scope/index.ts';

const url = 'https://site.example/a/';
const pageOf = (html) =>
  new Document(url, Buffer.from(html), new Map([['content-type', ['text/html; charset=utf-8']]]));

test('the shipped schema is that of the options (node scripts/schema.mjs writes it)', () => {
  expect(JSON.parse(readFileSync(new URL('../../../crawl.schema.json', import.meta.url), 'utf8'))).toEqual(
    crawlFileSchema(),
  );
});

test('every problem is found, with its key and line', async () => {
  const text =
    'maxpages: 3\nrules:\n- match: /:id\n  fields:\n    a: { selct: h1 }\n    b: "a[["\n- match: /:id\n  enqueue: "/{di}"';
  expect((await checkCrawlFile(text)).problems).toMatchObject([
    { line: 1, path: ['maxpages'], message: expect.stringContaining('"maxPages"') },
    { line: 5, path: ['rules', 0, 'fields', 'a', 'selct'], message: expect.stringContaining('"select"') },
    { line: 6, message: expect.stringContaining('not a CSS selector') },
    { line: 8, message: expect.stringContaining('the nearest is "id"') },
  ]);
});

test.each(['*hunter2', '!hunter2', '"hunter2\\q"', '|hunter2', '@hunter2'])(
  'the password %s is not repeated',
  async (password) => {
    const { problems } = await checkCrawlFile(`login:\n  fields:\n    password: ${password}\n`);
    expect(problems).toMatchObject([{ line: 3, message: expect.not.stringContaining('hunter2') }]);
  },
);

test('a number is read as it was typed, and only secrets that are written out are masked', async () => {
  const { options } = await checkCrawlFile(`login: { fields: { user: 007, pin: 1234, key: "\${KEY}" } }
header: ["Accept: text/html", "Authorization: Bearer \${T}", "Cookie: a=1; b=\${B}"]\nbasicAuth: "key:"`);
  expect(maskSecrets(options)).toEqual({
    login: { fields: { user: '007', pin: '***', key: `\${KEY}` } },
    header: ['Accept: text/html', `Authorization: Bearer \${T}`, 'Cookie: ***'],
    basicAuth: ['***:***'],
  });
});

test.each([
  ['/u/:user', '/u/j%C3%B6rg/?page=2', { user: 'jörg' }],
  ['/u/:user', '/u/a/b', undefined],
  ['/café/*', '/caf%c3%a9/a/b', {}],
  ['/item?id=:id', '/item?id=7&x=1', { id: '7' }],
  ['re:/(?<n>\\d+)$', '/p/12', { n: '12' }],
])('%s on %s', (pattern, path, parts) =>
  expect(compileRoute(pattern).match(`https://site.example${path}`)).toEqual(parts),
);

test('items keep their fields together, and their values stay text in a URL', () => {
  const fields = { id: { attr: 'id' }, name: {}, html: { html: true } };
  const picker = new FieldPicker(new RulePage(pageOf('<li id=1>a<br>b<li id=2>c/d?'), true));
  const values = picker.pick({ rows: { select: 'li', all: true, fields } });
  expect(values.rows[0]).toEqual({ id: '1', name: 'a b', html: 'a<br>b' });
  const requests = [...fillTemplate({ url: '/{rows.id}/{rows.name}' }, values)];
  expect(requests.map(({ href }) => href)).toEqual(['/1/a%20b', '/2/c%2Fd%3F']);
});

test('a form is sent as a browser sends it', () => {
  const page = pageOf(`<form id=f method=POST action=in accept-charset=latin1><input type=hidden name=t value="a b">
    <input type=password name=p><input name=off disabled><input type=checkbox name=keep><input type=checkbox name=no>
    <select name=s><option>one<option>two</select><button name=go value=1></button><button name=back></button></form>
    <textarea form=f name=x>a\nb</textarea>`);
  const typed = { p: 'é&', keep: true };
  const sent = submissionOf(findForm(page, undefined, typed), page, typed);
  expect([sent.url, String(sent.post.body)]).toEqual([`${url}in`, 't=a+b&p=%E9%26&keep=on&s=one&go=1&x=a%0D%0Ab']);
});

test("a late commit of an old session's cookie does not undo a login", () => {
  const cookiesOf = (value) =>
    storedForm(parseCookieFile(Buffer.from(`site.example FALSE / FALSE 0 sid ${value}`), 'f'));
  const [old, fresh] = [1, 2].map((session) => ({ session, source: 's', cookies: cookiesOf(session) }));
  const late = new Jar({}, old);
  late.take(url, ['sid=stale; Path=/']);
  expect(new Jar(late.changes(), old).header(url)).toBe('sid=stale');
  expect(new Jar(late.changes(), fresh).header(url)).toBe('sid=2');
});

test.each(['```yaml\nmaxPages:\u00a05\n```', '// mine\n{\n  // few\n  "maxPages": 5\n}'])(
  'reads the pasted %j',
  async (text) => {
    expect(await checkCrawlFile(text)).toEqual({
      options: { maxPages: 5 },
      problems: [],
      lineOf: expect.any(Function),
    });
  },
);

function readSaved(bytes) {
  const directory = mkdtempSync(join(tmpdir(), 'weft-crawl-file-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, 'crawl.yaml'), bytes);
  return readCrawlFile(join(directory, 'crawl.yaml'), {});
}

test('bytes that are not UTF-8 do no harm in a comment', async () => {
  expect(await readSaved(Buffer.from('# für Köln\r\nmaxPages: 5 # größer\r\n', 'latin1'))).toEqual({ maxPages: 5 });
});

test.each([
  'exclude: "/a #größe"',
  'delay: \x931s\x94',
  'login: { url: "https://site.example/", success: a, fields: { größe: true } }',
])('%j in Windows-1252 is refused by its line', async (line) => {
  const reading = readSaved(Buffer.from(`maxPages: 5\n${line}\n`, 'latin1'));
  await expect(reading).rejects.toThrow(/crawl\.yaml, line 2: this is not UTF-8 text\. Save the file as UTF-8\.$/);
});

test('a misspelt key is not also reported as missing, and a long list of problems is cut', async () => {
  await expect(readSaved('rules:\n- macth: /a')).rejects.toThrow(
    /yaml, line 2: "macth" is not a key here; [^.]*"match"\.$/,
  );
  const seven = [...'abcdefg'].map((key) => `${key.repeat(9)}: 1`).join('\n');
  await expect(readSaved(seven)).rejects.toThrow(/yaml, line 1: .* Line 5: [^.]*\. And 2 more\.$/);
});

test.each([
  ['delay: 0\nname: "one\nmaxPages: 5\n\n', 'this quote is not closed'],
  ["delay: 0\nname: 'one\n", 'this quote is not closed'],
  ['delay: 0\nname: "one\nexclude: ["*.pdf"]\n', 'this quote is not closed'],
  ['name: "one"\nexclude: ["/a, "/b"]\nmaxPages: 5\n', 'quote'],
  ['{\n"name": "one,\n"maxPages": 5\n}\n', 'this quote is not closed'],
  ['delay: 0\nexclude: [/a, /b\nmaxPages: 5\n', 'this bracket is not closed with ]'],
  ['delay: 0\nexclude: [/a, /b\n\n', 'this bracket is not closed with ]'],
])('places what is left open in %j on the line where it opens', async (text, message) => {
  expect((await checkCrawlFile(text)).problems).toMatchObject([{ line: 2, message: expect.stringContaining(message) }]);
});
