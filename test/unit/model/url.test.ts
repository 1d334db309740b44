import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  fingerprint,
  hostOf,
  isHttp,
  linkResolver,
  normalForm,
  originOf,
  pathOf,
  resolveLink,
  siteOf,
} from '../../../libs/model/index.ts';

const BASE = 'http://site.example/a/b/page?x=1';
const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((parts) => parts.join(''));

describe('resolveLink', () => {
  test.each([
    ['', BASE],
    ['#top', BASE],
    ['?', 'http://site.example/a/b/page?'],
    ['../../../up', 'http://site.example/up'],
    ['\n /two\t words \n', 'http://site.example/two%20words'],
    ['\\back\\slash', 'http://site.example/back/slash'],
    ['//ada:secret@OTHER.example:80/%7e#part', 'http://other.example/%7e'],
    ['/i.php?/t/1/&z=1&a=2&flag&utm_source=x', 'http://site.example/i.php?/t/1/&z=1&a=2&flag&utm_source=x'],
    ['https://bücher.example/é?é', 'https://xn--bcher-kva.example/%C3%A9?%C3%A9'],
    ['/100%', 'http://site.example/100%'],
    ['MAILTO:ada@site.example', 'mailto:ada@site.example'],
    ['http://[your-site', undefined],
    ['http://site.example:99999/', undefined],
  ])('%j', (href, url) => expect(resolveLink(href, BASE)).toBe(url));

  test.each([
    ['gbk', '/中?q=中#中', '/%E4%B8%AD?q=%D6%D0'],
    ['shift_jis', '/?q=表', '/?q=%95\\'],
    ['windows-1252', " /??é='€\n' ", '/??%E9=%27%80%27'],
    ['windows-1252', '/?q=中', '/?q=%26%2320013%3B'],
    ['windows-1252', '/p#?é', '/p'],
    ['utf-16le', '/?é', '/?%C3%A9'],
  ])('writes the query in %s: %j', (charset, href, path) => {
    expect(resolveLink(href, BASE, charset)).toBe(`http://site.example${path}`);
  });

  test('refuses a host that no DNS could hold, and no other long URL', () => {
    const long = '中'.repeat(600);
    expect(resolveLink(` ht\ntp://${long}/`, BASE)).toBeUndefined();
    expect(resolveLink(`//${long}@site.example/`, BASE)).toBe('http://site.example/');
    expect(resolveLink(long, BASE)).toBe(`http://site.example/a/b/${encodeURI(long)}`);
    expect(resolveLink(`data:,${long}`, BASE)).toBe(`data:,${encodeURI(long)}`);
  });

  test("the resolver's short cut gives what the URL parser gives", () => {
    const hrefs = joined(
      ...'/ / ../ ../ ./ . .. a b.html %2e %2E % ? # : @ \\ // http: é'.split(' '),
      ...` \t'"^|[]{}\`~;=&+$!*(),<`,
    );
    const bases = fc.constantFrom(
      BASE,
      'https://u:p@h:8/',
      'http://h/a//b/?c/d#e/f',
      'http://[::1]/a/',
      'ftp://h/a/b',
      'about:blank',
    );
    const parsed = (href, base) => {
      const url = URL.parse(href, base) ?? undefined;
      return url && Object.assign(url, { username: '', password: '' }).href.split('#')[0];
    };
    fc.assert(
      fc.property(hrefs, bases, (href, base) => linkResolver(base)(href) === parsed(href, base)),
      { seed: 1, numRuns: 30_000 },
    );
  });
});

describe('parts', () => {
  test.each([
    ['http://site.example/', 'site.example', 'http://site.example', '/'],
    ['https://site.example.:8443/a:b@c?d/e', 'site.example', 'https://site.example.:8443', '/a:b@c?d/e'],
    ['http://[::1]:81/x?', '[::1]', 'http://[::1]:81', '/x?'],
    ['http://u:p@127.0.0.1/x#y', '127.0.0.1', 'http://127.0.0.1', '/x'],
  ])('%s', (url, ...parts) => expect([hostOf(url), originOf(url), pathOf(url)]).toEqual(parts));

  test('other schemes', () => {
    expect(['https://a/', 'http://a/', 'httpx://a/', 'ftp://a/'].map(isHttp)).toEqual([true, true, false, false]);
    expect(['mailto:ada@site.example', 'ftp://a:2121/'].map(hostOf)).toEqual(['', 'a']);
  });

  test.each([
    ['www.shop.example.co.uk', 'example.co.uk'],
    ['docs.ada.github.io', 'ada.github.io'],
    ['a_b.site.test', 'site.test'],
    ['co.uk', 'co.uk'],
    ['localhost', 'localhost'],
    ['127.1.0.2', '127.1.0.2'],
    ['[::1]', '[::1]'],
  ])('the site of %s', (host, site) => expect(siteOf(host)).toBe(site));
});

// Seen sets store fingerprints of this form: a change that fails here breaks the resuming of older crawls.
describe('the normal form', () => {
  const token = '0123456789abcdef0123456789abcdef';
  const tracking = `utm_source utm_medium utm_campaign utm_term utm_content utm_id utm_name utm_reader utm_referrer
    utm_source_platform utm_creative_format utm_marketing_tactic gclid gclsrc dclid gbraid wbraid gad_source
    gad_campaignid srsltid _ga _gl fbclid igshid msclkid yclid ysclid twclid ttclid li_fat_id mc_cid mc_eid mkt_tok
    _hsenc _hsmi __hstc __hssc __hsfp pk_campaign pk_kwd mtm_source mtm_medium mtm_campaign mtm_keyword mtm_content`;

  test.each([
    ['/%7Ep%2d%41?%61=%5f', '/~p-A?a=_'],
    ['/caf%c3%a9%2f', '/caf%C3%A9%2F'],
    ['/a|b^?c|', '/a%7Cb%5E?c%7C'],
    ['/p?', '/p'],
    ['/p#x', '/p'],
    ['/p?b=2&UTM_Source=feed&a=1', '/p?b=2&a=1'],
    [`/p?${tracking.split(/\s+/).join('=1&')}`, '/p'],
    ['/p?PHPSESSID=a&jsessionid=b&ASPSESSIONIDQQGGGNCU=c&osCsid=d&zenid=e&CFID=1&CFTOKEN=2&x', '/p?x'],
    [`/p?sid=${token}&sessionid=${token}&session_id=${token}&sessid=${token}`, '/p'],
    ['/p;JSESSIONID=A1.node2;v=1?x', '/p;v=1?x'],
    ['/(S(lit3py55t21z5v55vlm25s55))/p.aspx', '/p.aspx'],
  ])('of %s', (written, normal) => expect(normalForm(`http://h${written}`)).toBe(`http://h${normal}`));

  test.each([
    '/Dir/',
    '//a//index.html',
    '/a%2Fb%20c+d?e%26f%3D',
    '/p?b=1&a=&&a',
    '/p?sid=7&session_id=12&cfid=3&ref=a&source=b&utm_zone=33',
    '/p?utm_source=a;id=3',
    '/p?next=/q;jsessionid=1',
    '/100%',
    '/%%341',
  ])('leaves %s', (path) => expect(normalForm(`http://h${path}`)).toBe(`http://h${path}`));

  test('is idempotent', () => {
    const paths = joined(
      ...'% % %2 %25 %34 %31 %41 %2e %7e %c3 %3B %5F 4 1 a / ? ? & & = ; # | ^ ;jsessionid= ;%6Asessionid=1'.split(' '),
      ...`utm_source utm%5Fid=1 cfid=1 cftoken=2 sid=${token} /(S(lit3py55t21z5v55vlm25s55))`.split(' '),
    );
    fc.assert(
      fc.property(fc.oneof(paths, paths, fc.string()), (path) => {
        const once = normalForm(new URL(`http://h/${path}`).href);
        return normalForm(once) === once;
      }),
      { seed: 2, numRuns: 30_000 },
    );
  });

  test('its fingerprint is the first 64 bits of its SHA-256, signed', () => {
    const urls = Array.from({ length: 50 }, (_, page) => `https://site.example/~${page}`);
    const expected = urls.map((url) => `${createHash('sha256').update(url).digest().readBigInt64BE()}`);
    expect(urls.map((url) => fingerprint(`${url.replace('~', '%7e')}?gclid=1`))).toEqual(expected);
    expect(expected.some((print) => print.startsWith('-'))).toBe(true);
  });
});
