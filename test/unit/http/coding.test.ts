import { createHash } from 'node:crypto';
import zlib, { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinBytes } from '../../../libs/base/bytes/index.ts';
import { ACCEPT_ENCODING, readDecoded } from '../../../libs/http/index.ts';

const hash = (n) => createHash('sha1').update(String(n)).digest('hex');
const text = Array.from({ length: 3000 }, (_, n) => `<a href="/${hash(n)}">${n}</a>\n`).join('');
const page = Buffer.from(text);
const noise = gzipSync(page).subarray(100, 3000);
const br = (bytes) => brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } });
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const hex = (digits) => Buffer.from(digits, 'hex');

function piecesOf(bytes, size) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
}

/** A frame of raw blocks, as Node 20 cannot compress. */
function zstd(bytes, { window = '58', blockSize = 20_000 } = {}) {
  const blocks = piecesOf(bytes, blockSize).flatMap((piece, n, all) => {
    const head = Buffer.alloc(3);
    head.writeUIntLE((piece.length << 3) | Number(n === all.length - 1), 0, 3);
    return [head, piece];
  });
  return Buffer.concat([hex(`28b52ffd00${window}`), ...blocks]);
}

const SKIPPABLE = hex('532a4d1803000000010203');
/** From the zstd program: one segment, a compressed block and a checksum. */
const SQUEEZED = hex('28b52ffd644802c50000706869676820746964652c206c6f770200307156a0595102600ef0ac');
const SQUEEZED_TEXT = 'high tide, low tide, '.repeat(40);

const formats = [
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', br],
  ['zstd', zstd],
];

test('only what replay tools read is asked for', () => expect(ACCEPT_ENCODING).toBe('gzip, br'));

describe.each([
  ['in memory', (body) => body],
  ['on disk', (body) => joinBytes(piecesOf(body, 30_011))],
])('a body %s', (_, place) => {
  function read(body, codings, { limit = 1e7, type = 'text/html' } = {}) {
    const headers = new Map([['content-type', [type]]]);
    return readDecoded(place(body), codings ? headers.set('content-encoding', codings) : headers, limit);
  }
  const decoded = async (body, ...codings) => (await read(body, codings)).bytes.toString('latin1');

  test.each(formats)('%s is read under any label of compression', async (_, compress) => {
    for (const label of ['gzip', 'X-GZIP', 'deflate', 'br', 'zstd'])
      expect(await decoded(compress(page), label)).toBe(text);
  });

  test.each(formats)('%s is kept as far as it came, and known to be cut', async (label, compress) => {
    const whole = compress(page);
    const { bytes, endsEarly } = await read(whole.subarray(0, whole.length * 0.9), [label]);
    expect(bytes.length).toBeGreaterThan(text.length / 2);
    expect([text.startsWith(String(bytes)), endsEarly]).toEqual([true, true]);
    expect((await read(whole, [label])).endsEarly).toBeFalsy();
  });

  test.each(formats)('%s is read despite bytes after its end', async (label, compress) => {
    expect(await decoded(joined(compress(page), '<!-- cached -->'), label)).toBe(text);
  });

  test.each(formats)('%s stops exactly at the limit', async (label, compress) => {
    const { bytes, truncated } = await read(compress(Buffer.alloc(5e6, 'ab')), [label], { limit: 3_000_001 });
    expect([bytes.equals(Buffer.alloc(3_000_001, 'ab')), truncated]).toEqual([true, true]);
    expect((await read(compress(page), [label], { limit: page.length })).truncated).toBe(false);
    expect((await read(compress(page), [label], { limit: page.length - 1 })).truncated).toBe(true);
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
    ['skippable frames', joined(SKIPPABLE, zstd(page.subarray(0, 9)), SKIPPABLE, zstd(page.subarray(9))), ['zstd']],
  ])('%s', async (_, body, codings) => expect(await decoded(body, ...codings)).toBe(text));

  test('frames of the zstd program are read', async () => {
    expect(await decoded(joined(SQUEEZED, SQUEEZED), 'zstd')).toBe(SQUEEZED_TEXT.repeat(2));
  });

  test('tiny zstd blocks under a large window are given up', async () => {
    const { bytes, endsEarly } = await read(zstd(page.subarray(0, 5000), { window: '68', blockSize: 1 }), ['zstd']);
    expect([bytes.length < 1000, endsEarly]).toEqual([true, true]);
  });

  test.each([
    ['compress', joined([0x1f, 0x9d], noise), 'does not know it'],
    ['gzip', noise, 'damaged'],
    ['gzip', joined(gzipSync(page).subarray(0, 10), [7], noise), 'damaged'],
    ['zstd', zstd(page, { window: 'a0' }), 'window'],
    ['zstd', joined(hex('28b52ffd015807'), noise), 'dictionary'],
  ])('%s that cannot be undone gives no bytes, and says why', async (label, body, why) => {
    const { bytes, fault } = await read(body, [label]);
    expect([bytes.length, fault]).toEqual([0, expect.stringContaining(why)]);
  });

  test('plain text stays as it is under any label', async () => {
    const labels = fc.constantFrom('gzip', 'deflate', 'br');
    const keeps = async (plain, label) => (await decoded(Buffer.from(plain), label)) === plain;
    await fc.assert(fc.asyncProperty(fc.string({ minLength: 12, maxLength: 80 }), labels, keeps), {
      seed: 1,
      numRuns: 500,
    });
  });

  test('a file with no label, or an image with a wrong one, stays as it is', async () => {
    const file = gzipSync(page);
    expect((await read(file, undefined)).bytes.equals(file)).toBe(true);
    expect((await read(noise, ['gzip'], { type: 'image/png' })).bytes.equals(noise)).toBe(true);
    expect(await read(page, undefined, { limit: 3 })).toEqual({ bytes: Buffer.from('<a '), truncated: true });
  });

  test('no damage makes it throw or pass the limit', async () => {
    const damage = fc.tuple(fc.constantFrom(...formats), fc.nat(200), fc.uint8Array(), fc.nat(500));
    async function survives([[label, compress], at, junk, limit]) {
      const body = joined(compress(page.subarray(0, 600)).subarray(0, at), junk);
      return (await read(body, [label], { limit })).bytes.length <= limit;
    }
    await fc.assert(fc.asyncProperty(damage, survives), { seed: 1, numRuns: 300 });
  });
});
