import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isSitemap, MAX_SITEMAP_BYTES, MAX_SITEMAP_URLS, readSitemap } from '../../../libs/content/index.ts';

const S = 'https://site.example';
const loc = (path) => `<url><loc>${S}${path}</loc></url>`;
const urlset = (inner) => `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${inner}</urlset>`;
const numbered = (count) => Array.from({ length: count }, (_, n) => `/page?n=${n}&end`);
const xmlOf = (paths) => urlset(paths.map((path) => loc(path.replace('&', '&amp;'))).join('\n'));
const textOf = (paths) => paths.map((path) => S + path).join('\r\n');

async function read(body) {
  const reading = readSitemap(Buffer.from(body), `${S}/sitemap.xml`);
  const entries = [];
  for await (const batch of reading) entries.push(...batch);
  return { entries, paths: entries.map(({ url }) => url.replace(S, '')), cutBy: reading.cutBy };
}

const SITEMAPS = [
  ['XML', `<?xml version="1.0"?>${urlset(loc('/a') + loc('/b#top'))}`, ['/a', '/b']],
  ['prefixes', `<s:urlset xmlns:s="x"><s:url><s:LOC>\n ${S}/a\n</s:LOC></s:url></s:urlset>`, ['/a']],
  ['entities', urlset(loc('/a?b&amp;c=&#233;') + loc('/a?b&copy=1&d')), ['/a?b&c=%C3%A9', '/a?b&copy=1&d']],
  ['CDATA', urlset(`${loc('/a<![CDATA[?b&amp;c]]>')}<!-- ${loc('/no')} -->`), ['/a?b&amp;c']],
  ['leading junk', `\n<br />\n<b>Warning</b>: oops<br />\n<?xml version="1.0"?>${urlset(loc('/a'))}`, ['/a']],
  [
    'images and videos',
    urlset(`<url><i:image><i:loc>${S}/i.png</i:loc></i:image><video:loc>${S}/v</video:loc><loc>${S}/a</loc></url>`),
    ['/a'],
  ],
  [
    'sloppy addresses',
    urlset('<url><loc>/a</loc><url><loc>site.example/b</url><url><loc/></url><url><loc>mailto:a@b.c</loc></url>'),
    ['/a', '/b'],
  ],
  ['a cut-off file', `<urlset>${loc('/a')}<url><loc>${S}/ha`, ['/a']],
  ['a BOM', `\ufeff${urlset(loc('/é'))}`, ['/%C3%A9']],
  ['UTF-16', Buffer.from(`\ufeff${urlset(loc('/é'))}`, 'utf16le'), ['/%C3%A9']],
  ['UTF-16BE with no BOM', Buffer.from(urlset(loc('/é')), 'utf16le').swap16(), ['/%C3%A9']],
  ['a code page', Buffer.from(`<?xml encoding='windows-1251'?>${urlset(loc('/\xff'))}`, 'latin1'), ['/%D1%8F']],
  ['a false encoding', `<?xml version="1.0" encoding="UTF-16"?>${urlset(loc('/é'))}`, ['/%C3%A9']],
  ['text', `\ufeff# pages\n${S}/a?b&amp;c\r\r ${S}/b`, ['/a?b&amp;c', '/b']],
  [
    'RSS 2',
    `<rss><channel><link>${S}/</link><item><guid>${S}/?p=1</guid><link>${S}/a</link></item>
     <item><description>${'<br>'.repeat(99)}</description><guid>${S}/b</guid></item><item><guid>7</guid></item></channel></rss>`,
    ['/a', '/b'],
  ],
  ['RSS 1', `<rdf:RDF xmlns="http://purl.org/rss/1.0/"><item><link>${S}/a</link></item></rdf:RDF>`, ['/a']],
  [
    'Atom',
    `<feed xml:base="/blog/"><link href="/"/><entry><link rel="edit" href="e"/><link href="a?b&amp;c"/></entry></feed>`,
    ['/blog/a?b&c'],
  ],
];

describe.each(SITEMAPS)('%s', (_, body, paths) => {
  test.each([
    ['plain', Buffer.from(body)],
    ['gzip', gzipSync(body)],
  ])('%s', async (_, bytes) => {
    expect(await read(bytes)).toMatchObject({ paths, cutBy: undefined });
    expect(isSitemap(bytes, `${S}/sitemap`, 'text/html')).toBe(true);
  });
});

test('an index names sitemaps, with or without loc', async () => {
  const { entries } = await read(
    `<sitemapindex><sitemap><loc>${S}/a</loc></sitemap><sitemap> ${S}/b </sitemap></sitemapindex>`,
  );
  expect(entries).toEqual(['/a', '/b'].map((path) => ({ url: S + path, kind: 'sitemap' })));
});

test.each([
  ['a page', '<!DOCTYPE html><title>x</title><feed>', 'text/html'],
  ['a fragment that quotes one', '<pre><urlset></urlset></pre>', null],
  ['other XML', '<?xml version="1.0"?><!-- <rss> --><catalog><feed></feed></catalog>', 'text/xml'],
  ['other RDF', '<rdf:RDF xmlns="http://xmlns.com/foaf/0.1/">', 'text/xml'],
  ['JSON', '{"body": "<urlset>"}', 'application/json'],
  ['prose', `${S}/a\nis a page`, 'text/plain'],
  ['a page that is only a URL', `${S}/a`, 'text/html'],
  ['nothing', '', null],
  ['other gzip', gzipSync('hello'), 'application/gzip'],
])('%s is no sitemap', (_, body, type) => expect(isSitemap(Buffer.from(body), `${S}/x`, type)).toBe(false));

describe.each([
  ['XML', xmlOf],
  ['text', textOf],
])('a large file of %s', (_, write) => {
  test('is whole at the limit on URLs, and cut past it', async () => {
    const paths = numbered(MAX_SITEMAP_URLS);
    expect(isSitemap(gzipSync(write(paths)), `${S}/x`, null)).toBe(true);
    for (const [more, cutBy] of [[[]], [['/more'], 'urls']]) {
      const found = await read(write([...paths, ...more]));
      expect([found.paths.join(), found.cutBy]).toEqual([paths.join(), cutBy]);
    }
  });

  test.each([300, 9000])('gives only whole URLs when the gzip of %i is cut off', async (count) => {
    const whole = gzipSync(write(numbered(count)));
    const { paths, cutBy } = await read(whole.subarray(0, whole.length * 0.8));
    expect(paths.length).toBeGreaterThan(count * 0.7);
    expect([paths, cutBy]).toEqual([numbered(paths.length), 'damage']);
  });
});

test('gzip may have a file name, several members and junk after it', async () => {
  const first = gzipSync(`${S}/a\n`);
  first[3] = 8;
  const parts = [first.subarray(0, 10), 'map.txt\0', first.subarray(10), gzipSync(`${S}/b`), '<!-- cached -->'];
  const found = await read(Buffer.concat(parts.map((part) => Buffer.from(part))));
  expect(found).toMatchObject({ paths: ['/a', '/b'], cutBy: undefined });
});

test('reading stops at the limit on bytes, and the event loop runs meanwhile', async () => {
  const padding = Array(MAX_SITEMAP_BYTES / 2 ** 20).fill(gzipSync(Buffer.alloc(2 ** 20, ' ')));
  const body = Buffer.concat([gzipSync(`<urlset>${loc('/a')}`), ...padding, gzipSync(loc('/late'))]);
  expect(await read(body)).toMatchObject({ paths: ['/a'], cutBy: 'bytes' });
  let hasRun = false;
  setImmediate(() => {
    hasRun = true;
  });
  await read(xmlOf(numbered(5000)));
  expect(hasRun).toBe(true);
});

test('endless nesting and over-long addresses cost no other entry', async () => {
  const long = 'x'.repeat(200_000);
  const body = urlset(`${loc(`/${long}`)}${loc(`/<![CDATA[${long}]]>`)}${'<a>'.repeat(300_000)}${loc('/a')}`);
  expect((await read(body)).paths).toEqual(['/a']);
});

test('any bytes give only web addresses', async () => {
  const words = fc.constantFrom(
    ...`<urlset> <url> <loc> </loc> <![CDATA[ ]]> &#x110000; &#0; & <!-- <item> <link href=" " /> ${S}/ \n`.split(' '),
    Buffer.from([0x1f, 0x8b, 8]),
    '<?xml encoding="iso-2022-kr"?>',
  );
  const holds = async (parts, isZipped) => {
    const plain = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const body = isZipped ? gzipSync(plain) : plain;
    expect(isSitemap(body, S, null)).toBeTypeOf('boolean');
    for (const { url } of (await read(body)).entries) expect(url).toMatch(/^https?:\/\/[ -~]+$/);
  };
  const parts = fc.array(fc.oneof(words, words, fc.uint8Array()), { maxLength: 40, size: 'max' });
  await fc.assert(fc.asyncProperty(parts, fc.boolean(), holds), { seed: 1, numRuns: 1000 });
});
