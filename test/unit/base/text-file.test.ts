import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeTextFile, decodeTextStream } from '../../../libs/base/text-file/index.ts';
import { parseCookieFile } from '../../../libs/http/cookies/index.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');

async function streamed(bytes, size) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  return (await Readable.from(decodeTextStream(Readable.from(chunks))).toArray()).join('');
}

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['CR', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
  ['UTF-16LE', (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16BE', (text) => utf16(`\ufeff${text}`).swap16()],
])('%s, at once and however it is chunked', async (_, save) => {
  const text = 'münchen.example\n\n例え😀\n';
  expect(decodeTextFile(save(text), 'f')).toBe(text);
  for (const size of [1, 2, 3, 5, 1000]) expect(await streamed(save(text), size)).toBe(text);
});

test('any bytes give the same text at once and streamed', async () => {
  const holds = async (bytes) => (await streamed(Buffer.from(bytes), 7)) === decodeTextFile(bytes, 'f');
  await fc.assert(fc.asyncProperty(fc.uint8Array({ min: 1, size: 'medium' }), holds), { seed: 1, numRuns: 300 });
});

test('UTF-16 with no BOM is refused by the line where it starts', () => {
  const bytes = Buffer.concat([Buffer.from('a\r\nb\r\n'), utf16('c\r\n')]);
  expect(() => decodeTextFile(bytes, 'f')).toThrow(/^f, line 3: .*Save the file as UTF-8/);
});

test('in a cookie file, only a cookie has to be UTF-8', () => {
  const read = (value) => parseCookieFile(Buffer.from(`# für\nsite.example FALSE / FALSE 0 a ${value}`, 'latin1'), 'f');
  expect(read('1')).toHaveLength(1);
  expect(() => read('für')).toThrow(/^f, line 2: .*Save the file as UTF-8/);
});
