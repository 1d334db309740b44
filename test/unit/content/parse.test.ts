import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCss, readHtml, refreshTarget, robotsDirectives } from '../../../libs/content/index.ts';

const FOLDER = 'http://site.example/dir/';
const url = `${FOLDER}page`;
const read = (html, options = {}) =>
  readHtml(Buffer.from(html), { url, contentType: 'text/html; charset=utf-8', agents: ['weft'], ...options });
const names = (links) => links.map((link) => link.url.replace(FOLDER, '')).join(' ');

describe('links', () => {
  test.each([
    ['<a href=a></a><area href=b><iframe src=c></iframe><iframe src=""></iframe><a name=x>', 'a b c'],
    ['<link rel=next href=a><link rel="Alternate" href=b><link rel=canonical href=c><link rel=prev href=d>', 'a b c d'],
    ['<link rel="alternate stylesheet" href=a><link rel=preconnect href=b><img src=c><form action=d>', ''],
    ['<frameset><frame src=a><frameset><frame src=b></frameset><frame src=c></frameset>', 'a b c'],
    [`<meta http-equiv=Refresh content="0; URL='a'">`, 'a'],
    ['<a href=b><a href="a#1"><a href="./a#2"><a href="#3"><a href=b>', 'b a page'],
    ['<a href="http://["><a href="mailto:x"><a href="ftp://h/f" rel=nofollow>', 'mailto:x ftp://h/f'],
    ['<a href="q?a=1&amp;b=2&copy=3&lt">', 'q?a=1&b=2&copy=3%3C'],
    ['<a href=a><!-- <base href=/no/> --><base target=_top><base href="sub/"><base href=/no/>', 'sub/a'],
    ['<base href="http://["><a href=a>', 'a'],
    ['<base href="javascript:"><a href=a>', 'a'],
    ['<noscript><a href=a></noscript><template><a href=no></template><select><a href=b>', 'a b'],
    ['<div><template shadowrootmode=open><a href=a></template></div>', 'a'],
    ['<svg><a xlink:href=a /><style/><a xlink:href=no href=b /></svg>', 'a b'],
    ['<table><tr><td><svg><desc></td><td><![CDATA[><a href=a>', 'a'],
    ['<p><span><div></p><svg></div><area href=a>', 'a'],
    ['<span><math><annotation-xml></span><area href=no>', ''],
    ['<a href=a>cut off<a href="b', 'a'],
  ])('%s', (html, expected) => expect(names(read(html).links)).toBe(expected));

  test('XHTML closes its own tags and has CDATA', () => {
    const html =
      '<title><![CDATA[a&amp;]]></title><script src="s"/><a href="a"/>x<![CDATA[ > <a href="no"> ]]><a href="b">y</a>';
    const page = read(html, { contentType: 'application/xhtml+xml' });
    expect([page.title, names(page.links), page.links[0].anchor]).toEqual(['a&amp;', 'a b', '']);
  });

  test.each([
    ['<a href=a>\n Caf&eacute; <b>crè</b>me\t</a> no', 'Café crème'],
    ['<a href=a><h2>One</h2>two<br>three</a>', 'One two three'],
    ['<a href=a> <img alt=" A  logo"> </a>', 'A logo'],
    ['<a href=a><img alt=no>text<script>no</script><svg><style>no</style></svg></a>', 'text'],
    ['<area href=a alt=North>', 'North'],
    ['<a href=a><img></a><a href=a>second</a><a href=a>third</a>', 'second'],
    ['<a href=a>open<a name=x>no', 'open'],
    ['<table><td><a href=a>open</td><td>no', 'open'],
    [`<a href=a>${' <i></i>'.repeat(2000)}${'x'.repeat(2000)}`, 'x'.repeat(200)],
    [`<a href=a>${'x'.repeat(199)}😀`, 'x'.repeat(199)],
  ])('anchor %#', (html, anchor) => expect(read(html).links[0].anchor).toBe(anchor));
});

test.each([
  ['<title>\n A &amp;\t<b>B</b> </title><title>no</title>', 'A & <b>B</b>'],
  ['<svg><title>icon</title></svg><title>Page</title>', 'Page'],
  ['<svg><title>icon</title></svg>', null],
  ['<title></title>', ''],
])('the title of %j', (html, title) => expect(read(html).title).toBe(title));

describe('assets', () => {
  test.each([
    ['<img src=a srcset="b 1x,c,d 2x, e,, f (g, h) ,i">', 'a b c,d e f i'],
    ['<picture><source srcset=a></picture><video src=b poster=c><source src=d><track src=e></video>', 'a b c d e'],
    ['<link rel=stylesheet href=a><link rel="shortcut icon" href=b><link rel=preload imagesrcset="c 1x">', 'a b c'],
    ['<script src=a></script><object data=b></object><embed src=c><input type=IMAGE src=d><input src=no>', 'a b c d'],
    [
      '<body background=a><style>@import "b"; p { x: url(c&amp;) }</style><p style="x: url(&quot;d&quot;)">',
      'a b c&amp; d',
    ],
    ['<svg><image href=a /><use xlink:href="b#icon"/><use href="#own"/><style>p{x:url(c)}</style></svg>', 'a b c'],
    ['<img src=""><img src="data:,x"><template><img src=no></template><link rel=prefetch href=no>', ''],
  ])('%s', (html, expected) => {
    const { links } = read(html, { assets: true });
    expect(names(links.filter((link) => link.kind === 'asset'))).toBe(expected);
    expect(read(html).links).toEqual([]);
  });

  test('a URL that is both linked and displayed is an asset', () => {
    expect(read('<a href=a><img src=a alt=Map></a><a href=b>', { assets: true }).links).toEqual([
      { url: `${FOLDER}a`, anchor: 'Map', kind: 'asset' },
      { url: `${FOLDER}b`, anchor: '', kind: 'link' },
    ]);
  });

  test.each([
    [`@import "a"; @IMPORT url(b) screen; @import/**/'c'; @import url( "d" );`, 'a b c d'],
    [`@font-face { src: URL( a ) format("woff"), url('b?#iefix'), local("no") }`, 'a b?'],
    ['p { x: image-set("a" 1x type("image/avif"), url("b") 2x, url(c), "d"); content: "no" }', 'a b c d'],
    ['/* url(no) */ p { content: "url(no) \\" /*"; x: my-url(no) url(a) } /* url(no)', 'a'],
    ['.a\\"b { x: url(a\\)b) url("\\63 d") url(no no) url(e\\ f) }', 'a)b cd e%20f'],
    ['@namespace url(no); @namespace s url("no"); p { x: url(#no) url() url(data:,no) url(a) }', 'a'],
    ['p { x: url("no\n); y: url(a', 'a'],
    ['@charset "windows-1251"; p { x: url(\xff) }', '%D1%8F'],
  ])('in the sheet %s', (css, expected) => {
    expect(names(readCss(Buffer.from(css, 'latin1'), { url, contentType: undefined }))).toBe(expected);
  });
});

test.each([
  ['0;url=a', 'a'],
  [' 1.5 , URL = "a" b', 'a'],
  ["0; url='a", 'a'],
  ['3 a;b', 'a;b'],
  ['0; urls', 'urls'],
  ['5', undefined],
  ['5; url=', undefined],
  ['soon; url=a', undefined],
])('Refresh: %s', (value, name) => expect(refreshTarget(value, url)).toBe(name && FOLDER + name));

describe('robots directives', () => {
  test.each([
    [['NOFOLLOW'], true, false],
    [['none'], true, true],
    [['noindex nofollow'], true, true],
    [['max-image-preview: none, noindex'], false, true],
    [['otherbot: noindex, nofollow'], false, false],
    [['otherbot: nofollow', 'noindex'], false, true],
    [['otherbot: noindex, Weft: noarchive, nofollow'], true, false],
    [['unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, nofollow'], true, false],
  ])('%j', (values, nofollow, noindex) => expect(robotsDirectives(values, ['weft'])).toEqual({ nofollow, noindex }));

  test('in meta elements, for all crawlers or for ours', () => {
    expect(read('<meta name=ROBOTS content="noindex, NOFOLLOW">')).toMatchObject({ nofollow: true, noindex: true });
    const html = '<meta name=otherbot content=noindex><meta name=Weft content=nofollow>';
    expect(read(html)).toMatchObject({ nofollow: true, noindex: false });
  });
});

describe('limits', () => {
  const numbered = (count, piece) => Array.from({ length: count }, (_, index) => piece(index)).join('');

  test('100,000 links are kept, and one more is a cut', () => {
    const html = numbered(100_000, (index) => `<a href=${index}>`);
    const summary = ({ links, linksCut }) => [links.length, linksCut];
    expect(summary(read(`${html}<a href=0>`))).toEqual([100_000, false]);
    expect(summary(read(`${html}<a href=more>`))).toEqual([100_000, true]);
  });

  test('a huge base does not multiply the page', () => {
    const page = read(`<base href="/${'b'.repeat(1e6)}/">${numbered(50_000, (index) => `<a href=${index}>`)}`);
    expect([page.links.length, page.linksCut]).toEqual([63, true]);
  });

  // At these sizes, quadratic work would outlast the test's time limit.
  test.each([
    ['nesting', '<div><b>'.repeat(200_000) + '</i>'.repeat(50_000)],
    ['nested SVG', `<svg>${'<g>'.repeat(500_000)}</svg>`],
    ['nesting in a template', `<template>${'<div>'.repeat(1000)}<a href=no></template>`],
    ['attributes', `<p ${numbered(1e6, (index) => `a${index} `)}>`],
    ['an unclosed anchor', `<a href=last>${' <i></i>'.repeat(300_000)}`],
    ['script escapes', `<script>${'<!--<script>'.repeat(200_000)}--></script>`],
    ['near misses of an end tag', `<textarea>${'</textare'.repeat(200_000)}</textarea>`],
    ['a host name', `<a href="//${numbered(20_000, (index) => String.fromCharCode(0x4e00 + index)).repeat(40)}">`],
    ['a srcset and a style', `<img srcset="${','.repeat(1e6)}" style="${'url( '.repeat(200_000)}">`],
  ])('the link after a great deal of %s is found', (_, html) => {
    expect(names(read(`${html}<a href=last>`, { assets: true }).links)).toBe('last');
  });

  test('arbitrary bytes give only URLs, whatever the encoding', () => {
    const markup = fc.constantFrom(
      '<a href=',
      '<img srcset="',
      '<style>url(',
      '<base href=',
      '>',
      '?',
      '//',
      '\\',
      '&#',
      '"',
    );
    const piece = fc.oneof(markup, markup, fc.uint8Array({ maxLength: 6 }));
    const label = fc.constantFrom(
      '',
      'utf-8',
      'utf-16',
      'gbk',
      'iso-2022-jp',
      'iso-2022-kr',
      'x-user-defined',
      'macintosh',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), label, (pieces, charset) => {
        const body = Buffer.concat(pieces.map((each) => Buffer.from(each)));
        const contentType = `text/html; charset=${charset}`;
        const links = [...read(body, { contentType, assets: true }).links, ...readCss(body, { url, contentType })];
        return links.every((link) => URL.parse(link.url) !== null);
      }),
      { seed: 4, numRuns: 3000 },
    );
  });
});

test('lazy images are assets, where the attribute holds an address', () => {
  const html = `<img src="data:," data-src=a.jpg data-srcset="b.jpg 2x"><img data-lazy-src=c.png data-lazy=true>
    <picture><source data-srcset=d.webp></picture><div data-bg="url(e.jpg)"></div>
    <div data-bg=dark data-src=part.html></div><img data-src="f-{width}.jpg">`;
  expect(names(read(html, { assets: true }).links)).toBe('a.jpg b.jpg c.png d.webp e.jpg');
  expect(read(html).links).toEqual([]);
});
