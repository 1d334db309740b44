import { expect, test } from 'vitest';
import { readContentSignals } from '../../../libs/content/index.ts';
import { metadataOf } from '../../../libs/content/metadata/index.ts';
import { openContent } from '../../../libs/content/readers/index.ts';

const url = 'http://a.test/d/page';

async function read(html, given = {}) {
  const headers = new Map(Object.entries(given).map(([name, value]) => [name, [value]]));
  const record = { url, contentType: 'text/html', title: null };
  const content = await openContent({ record, headers, body: Buffer.from(html) });
  return metadataOf({ url, headers, body: await content.metadata(), agents: ['weft'], contentSignal: {} });
}

const script = (json) => `<script type="application/ld+json">${json}</script>`;

test('tags and links', async () => {
  const meta = await read(`<base href=/base/><link rel=Canonical href=one><link rel=alternate hreflang=de href=de>
    <link rel=alternate href=feed><meta name=Author content="The guild">
    <meta property=article:published_time content=2024-01-02><meta property=og:title content="A &amp; B">
    <meta property=og:image content=1.png><meta property=og:image content=2.png>`);
  expect(meta).toEqual({
    author: 'The guild',
    published: '2024-01-02',
    modified: null,
    canonical: 'http://a.test/base/one',
    alternates: [{ lang: 'de', url: 'http://a.test/base/de' }],
    openGraph: { title: 'A & B', image: ['1.png', '2.png'], 'article:published_time': '2024-01-02' },
    jsonLd: [],
    microdata: [],
    ai: { noai: false, noimageai: false, tdmReservation: null, tdmPolicy: null, contentSignal: null },
  });
});

test('JSON-LD is parsed as sites write it, and what is not JSON is counted', async () => {
  const graph = {
    '@graph': [
      { '@type': 'Review', author: 'A buyer' },
      { '@type': 'Article', author: [{ '@id': '#a' }, 'Second desk'], dateModified: '2025-03-04' },
      { '@id': '#a', name: 'First desk' },
    ],
  };
  const scripts = [`//<![CDATA[\n${JSON.stringify(graph)}\n//]]>`, '[{"a":"x\ny"},{"b":2}];', '{oops}'];
  const meta = await read([...scripts, '['.repeat(500) + ']'.repeat(500)].map(script).join(''));
  expect(meta).toMatchObject({ author: 'First desk, Second desk', modified: '2025-03-04', invalidJsonLd: 2 });
  expect(meta.jsonLd).toEqual([graph, { a: 'x y' }, { b: 2 }]);
});

test('microdata nests, follows itemref and survives a cycle', async () => {
  const { microdata, published } = await read(`<div itemscope itemtype="https://schema.org/Product" itemref=far>
    <h1 itemprop="name __proto__"> Loom </h1><img itemprop=image src=l.png>
    <p id=offer itemprop=offers itemscope itemref=box><b itemprop=price content=9.50>€9,50</b></div>
    <time id=far itemprop=datePublished datetime=2020-01-01>New year</time>
    <div id=box><i itemprop=back itemscope itemref=offer></i></div>`);
  const [{ type, properties }] = microdata;
  expect([type, published]).toEqual([['https://schema.org/Product'], '2020-01-01']);
  expect(Object.entries(properties)).toEqual([
    ['name', ['Loom']],
    ['__proto__', ['Loom']],
    ['image', ['http://a.test/d/l.png']],
    ['offers', [{ properties: { price: ['9.50'], back: [{ properties: {} }] } }]],
    ['datePublished', ['2020-01-01']],
  ]);
});

test('microdata that multiplies is cut, and says so', async () => {
  const meta = await read(`<div itemscope>${'<div itemprop="a b c d" itemscope>'.repeat(18)}`);
  expect(meta.isIncomplete).toBe(true);
  expect(JSON.stringify(meta).length).toBeLessThan(8_000_000);
});

test('headers count, and the page outweighs them', async () => {
  const meta = await read('<meta name=robots content="index, NoAI"><meta name=tdm-reservation content=0>', {
    link: '</one>; rel="canonical", </fr>; rel=alternate; hreflang=fr',
    'x-robots-tag': 'otherbot: noimageai',
    'tdm-reservation': '1',
    'tdm-policy': '/policy.json',
    'content-signal': 'ai-train=no',
  });
  expect(meta).toMatchObject({ canonical: 'http://a.test/one', alternates: [{ lang: 'fr', url: 'http://a.test/fr' }] });
  expect(meta.ai).toEqual({
    noai: true,
    noimageai: false,
    tdmReservation: false,
    tdmPolicy: 'http://a.test/policy.json',
    contentSignal: { 'ai-train': false },
  });
});

test("robots.txt's signals go by agent and by path", () => {
  const robots = `User-agent: other\nContent-Signal: search=no\nUser-agent: Weft\nContent-Signal: ai-input=yes
User-agent: *\nContent-Signal: /blog/ ai-train=yes\nContent-signal: search=yes,ai-train=no, ai-input=no\nAllow: /`;
  const signalsFor = readContentSignals(Buffer.from(robots), ['weft']);
  expect(signalsFor('/')).toEqual({ search: true, 'ai-train': false, 'ai-input': true });
  expect(signalsFor('/blog/a')).toEqual({ search: true, 'ai-train': true, 'ai-input': true });
});
