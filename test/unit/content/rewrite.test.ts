import { expect, test } from 'vitest';
import { rewriteCss, rewriteHtml, rewriteImports } from '../../../libs/content/rewrite/index.ts';

const rewriting = {
  url: 'https://a.test/dir/page',
  contentType: 'text/html; charset=utf-8',
  mapUrl: ({ url }) => url.replace('https://', '/to/'),
};

const html = (markup, more = {}) => rewriteHtml(Buffer.from(markup), { ...rewriting, ...more }).body.toString();

test.each([
  ["<A HREF=x?a&amp;b#é title='x'>x</A>", '<A href="/to/a.test/dir/x?a&#38;b#%C3%A9" title=\'x\'>x</A>'],
  ['<img srcset="a,b 1x, //c.test/d 2x">', '<img srcset="/to/a.test/dir/a,b 1x, /to/c.test/d 2x">'],
  ['<img data-src="/a.png" data-lazy="true">', '<img data-src="/to/a.test/a.png" data-lazy="true">'],
  [`<p style='font:"é";top:url("/a")'>`, '<p style="font:&#34;&#233;&#34;;top:url(&#34;/to/a.test/a&#34;)">'],
  ['<style>@import "/a";/* url(b) */</style>', '<style>@import "/to/a.test/a";/* url(b) */</style>'],
  [`<meta http-equiv=Refresh content="5;URL='/a'">`, '<meta http-equiv=Refresh content="5; url=/to/a.test/a">'],
  ['<svg><style/><use xlink:href="/a#b"/></svg>', '<svg><style/><use xlink:href="/to/a.test/a#b"/></svg>'],
  ['<script src="/a" integrity="sha256-x"></script>', '<script src="/to/a.test/a" ></script>'],
  ['<script type=importmap>{"a":"https://c.test/a"}</script>', '<script type=importmap>{"a":"/to/c.test/a"}</script>'],
  ['<link rel=preconnect href=//c.test><meta http-equiv=content-security-policy content=x>', ''],
])('%s is rewritten', (markup, expected) => {
  expect(html(markup)).toBe(expected);
});

test.each([
  '<a href="#top"><a href=""><a href="mailto:a@a.test"><img src="data:,"><a href="javascript:go()">',
  '<!-- <a href=x> --><textarea><a href=x></textarea><script>"<a href=x>"</script><p>href="x"',
  '<a href="x',
])('%s stays as it is', (markup) => {
  expect(html(markup)).toBe(markup);
});

test('a page for a file has no base, and names its encoding before all else', () => {
  const markup = '<!doctype html><html><head><base href="/b/"><img src=x crossorigin><a href=#y><use href=#z>';
  expect(html(markup, { isForFile: true })).toBe(
    '<!doctype html><html><head><meta charset="utf-8"><img src="/to/a.test/b/x" ><a href="/to/a.test/b/#y"><use href=#z>',
  );
});

test('scripts are dropped with their content', () => {
  const markup = '<script src=a>"<p>"</script><link rel=modulepreload href=a><p>Text<script>cut off';
  expect(html(markup, { dropsScripts: true })).toBe('<p>Text');
});

test('a page keeps its bytes in an encoding whose characters can end in a backslash', () => {
  const page = (url, css) => `<p>\x95\x5c<a href="${url}"><style>a{content:"${css[0]}";top:url(${css[1]})}</style>`;
  const original = Buffer.from(page('/\x95\x5c?\x95\x5c', ['\x95\x5c', '/a']), 'latin1');
  const { body, charset } = rewriteHtml(original, { ...rewriting, contentType: 'text/html; charset=shift_jis' });
  expect(charset).toBe('shift_jis');
  expect(body.toString('latin1')).toBe(page('/to/a.test/%E8%A1%A8?%95\\', ['\\008868 ', '/to/a.test/a']));
});

test('a page in UTF-16 becomes UTF-8', () => {
  const { body, charset } = rewriteHtml(Buffer.from('\ufeff<a href=/a>é', 'utf16le'), rewriting);
  expect([charset, body.toString()]).toEqual(['utf-8', '\ufeff<a href="/to/a.test/a">é']);
});

test('a URL cannot break out of its place in CSS', () => {
  const css = String.raw`@namespace url(/n); a { top: url( a\(1\).png ) url(#b) image-set('it\'s' 1x) }`;
  expect(rewriteCss(Buffer.from(css), rewriting).toString()).toBe(
    String.raw`@namespace url(/n); a { top: url( /to/a.test/dir/a\000028 1\000029 .png ) url(#b) image-set('/to/a.test/dir/it\000027 s' 1x) }`,
  );
});

test("only a script's imports are rewritten", () => {
  const script = (start) => `import a from"${start}c.test/a";import('${start}c.test/b');show("https://c.test/c")`;
  expect(rewriteImports(Buffer.from(script('https://')), rewriting).toString()).toBe(script('/to/'));
});
