import { Readable } from 'node:stream';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../../libs/base/index.ts';
import { decodeSaved, decodeSavedStream, parseEnvFile } from '../../../libs/base/saved-text/index.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const single = (encoding) => (text) => Buffer.from(createSinglebyteEncoder(encoding)(text));
const multi = (encoding) => (text) => Buffer.from(createMultibyteEncoder(encoding)(text));

async function streamed(bytes, size) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  return (await Readable.from(decodeSavedStream(Readable.from(chunks))).toArray()).join('');
}

test.each([
  ['UTF-8', 'münchen.example 😀\n', (text) => Buffer.from(text)],
  ['a BOM and CRLF', 'é\nb\n', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['CR', 'é\nb\n', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
  ['UTF-16LE', '例え😀\n', (text) => utf16(`\ufeff${text}`)],
  ['UTF-16BE', '例え😀\n', (text) => utf16(`\ufeff${text}`).swap16()],
  ['UTF-16LE with no BOM', '例え.example\n', utf16],
  ['UTF-16BE with no BOM', '例え.example\n', (text) => utf16(text).swap16()],
  ['windows-1252', '“münchen.example/größe” 5 €\n', single('windows-1252')],
  ['windows-1251', 'Название компании;https://пример.example/новости\n', single('windows-1251')],
  ['Shift_JIS', '会社の名前,https://example.jp/ニュースとお知らせ\n', multi('shift_jis')],
  ['GBK', '公司名称,中国的网站,https://example.cn/新闻中心\n', multi('gbk')],
])('%s', async (_, text, save) => {
  expect(decodeSaved(save(text))).toBe(text);
  const long = text.repeat(20_001);
  expect((await streamed(save(long), 4099)) === long).toBe(true);
});

test('a code page may show late, and beside lines of UTF-8', async () => {
  const start = `${'a.example\n'.repeat(20_000)}é\n`;
  const bytes = Buffer.concat([Buffer.from(start), Buffer.from('café\n', 'latin1'), Buffer.from('\ufeffü')]);
  expect((await streamed(bytes, 1000)).slice(-8)).toBe('é\ncafé\nü');
});

test('any bytes give the same text at once and streamed', async () => {
  const holds = async (bytes) => (await streamed(Buffer.from(bytes), 7)) === decodeSaved(Buffer.from(bytes));
  await fc.assert(fc.asyncProperty(fc.uint8Array({ size: 'medium' }), holds), { seed: 1, numRuns: 300 });
});

describe('.env', () => {
  const parse = (text) => parseEnvFile(Buffer.from(text), '.env');

  test.each([
    ['  export A = one two  ', 'one two'],
    ['set A=1', '1'],
    ['A: 1', '1'],
    ['A=', ''],
    ['A= # none', ''],
    ['A=https://a.example/#/b?c=d # the app', 'https://a.example/#/b?c=d'],
    ['A="a # b" # comment', 'a # b'],
    ['A=“a b” # comment', 'a b'],
    ['A=‘a’', 'a'],
    ['A="a\\nb"', 'a\nb'],
    ['A="C:\\new\\runs"', 'C:\\new\\runs'],
    ['A="a\r\n# b\r\nc=d"\r\n', 'a\n# b\nc=d'],
    [`A='["a", "b"]'`, '["a", "b"]'],
    ['A=["a", "b"]', '["a", "b"]'],
    ["A=it's", "it's"],
    ['# first\n\nA=1\nA=2', '2'],
  ])('%j', (text, value) => {
    expect(parse(text)).toEqual({ A: value });
    expect(parse(utf16(`\ufeff${text}\nB=2`))).toEqual({ A: value, B: '2' });
  });

  test.each(['secret', 'A secret', 'MY KEY=secret', '=secret', 'A="secret\nB="b"', "A='secret' more", 'A=“secret'])(
    '%j is refused by its line, and not shown',
    (text) => {
      const read = () => parse(`OK="1\n2"\n${text}`);
      expect(read).toThrow(UsageError);
      expect(read).toThrow(/^\.env, line 3\b(?!.*secret)/);
    },
  );
});
