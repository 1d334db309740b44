import { createHash } from 'node:crypto';
import zlib, { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACCEPT_ENCODING, decodeBody } from '../../../libs/http/index.ts';

const hash = (n) => createHash('sha1').update(String(n)).digest('hex');
const text = Array.from({ length: 3000 }, (_, n) => `<a href="/${hash(n)}">${n}</a>\n`).join('');
const page = Buffer.from(text);
const br = (bytes) => brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } });
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const decoded = (body, ...codings) => decodeBody(body, codings, 1e7).bytes.toString('latin1');
const formats = [
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', br],
  ...(zlib.zstdCompressSync ? [['zstd', zlib.zstdCompressSync]] : []),
];

test('zstd is offered only where it can be read', () => {
  expect(ACCEPT_ENCODING.includes('zstd')).toBe('zstdDecompressSync' in zlib);
});

test.each(formats)('%s is read under any label of compression', (_, compress) => {
  for (const label of ['gzip', 'X-GZIP', 'deflate', 'br', 'zstd']) expect(decoded(compress(page), label)).toBe(text);
});

test.each(formats)('%s is kept as far as it came', (label, compress) => {
  const whole = compress(page);
  const kept = decoded(whole.subarray(0, whole.length * 0.9), label);
  expect(kept.length).toBeGreaterThan(text.length / 2);
  expect(text.startsWith(kept)).toBe(true);
});

test.each(formats)('%s is read despite bytes after its end', (label, compress) => {
  expect(decoded(joined(compress(page), '<!-- cached -->'), label)).toBe(text);
});

test.each(formats)('%s stops exactly at the limit', (label, compress) => {
  const small = compress(Buffer.alloc(2e7, 'ab'));
  const { bytes, truncated } = decodeBody(small, [label], 100_001);
  expect([bytes.equals(Buffer.alloc(100_001, 'ab')), truncated]).toEqual([true, true]);
  expect(decodeBody(compress(page), [label], page.length).truncated).toBe(false);
  expect(decodeBody(compress(page), [label], page.length - 1).truncated).toBe(true);
});

test.each([
  ['stacked codings', br(gzipSync(page)), ['gzip, br']],
  ['stacked in two headers', gzipSync(deflateSync(page)), ['deflate', 'identity, gzip']],
  ['a label given twice', gzipSync(page), ['gzip', 'gzip']],
  ['a made-up coding', page, ['UTF-8']],
  ['a made-up coding beside a real one', gzipSync(page), ['gzip, none']],
  ['no trailer', gzipSync(page).subarray(0, -8), ['gzip']],
  ['a wrong checksum', joined(gzipSync(page).subarray(0, -8), 'abcdefgh'), ['gzip']],
  ['two members', joined(gzipSync(page.subarray(0, 99)), gzipSync(page.subarray(99)), 'junk'), ['gzip']],
  ['a corrupt block', joined(gzipSync(page, { finishFlush: zlib.constants.Z_FULL_FLUSH }), [7, 7, 7]), ['gzip']],
])('%s', (_, body, codings) => expect(decoded(body, ...codings)).toBe(text));

test('plain text stays as it is under any label', () => {
  const labels = fc.constantFrom('gzip', 'deflate', 'br');
  const keeps = (plain, label) => decoded(Buffer.from(plain), label) === plain;
  fc.assert(fc.property(fc.string({ minLength: 12, maxLength: 80 }), labels, keeps), { seed: 1, numRuns: 500 });
});

test('a compressed file with no label stays as it is', () => {
  const file = gzipSync(page);
  expect(decodeBody(file, undefined, 1e7).bytes).toBe(file);
  expect(decodeBody(page, undefined, 3)).toEqual({ bytes: Buffer.from('<a '), truncated: true });
});

test('no damage makes it throw or pass the limit', () => {
  const damage = fc.tuple(fc.constantFrom(...formats), fc.nat(200), fc.uint8Array(), fc.nat(500));
  const survives = ([[label, compress], at, junk, limit]) =>
    decodeBody(joined(compress(page.subarray(0, 600)).subarray(0, at), junk), [label], limit).bytes.length <= limit;
  fc.assert(fc.property(damage, survives), { seed: 1, numRuns: 300 });
});
