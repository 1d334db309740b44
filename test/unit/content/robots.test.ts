import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agentTokens, forbiddenBy, MAX_ROBOTS_BYTES, parseRobots } from '../../../libs/content/index.ts';

const SITE = 'https://site.example';
const parse = (text, agents = ['weft']) => parseRobots(Buffer.from(text), `${SITE}/robots.txt`, agents);
const forbids = (text, path) => forbiddenBy(parse(text), new URL(path, SITE).href) !== undefined;

test.each([
  ['weft/0.1.0', ['weft']],
  ['MyBot', ['mybot']],
  ['Mozilla/5.0 (compatible; MyBot/1.0; +https://my.example/bot)', ['mybot']],
  [
    'Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; My-Bot2/2.1) Chrome/120.0 Safari/537.36',
    ['my-bot2'],
  ],
  ['Archive/2 (ops@my.example) weft/0.1.0 +https://my.example/', ['archive', 'weft']],
  ['Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0', ['weft']],
  ['Mozilla/5.0 (Linux; Android 9; Build/PPR1) AppleWebKit/537.36 Chrome/120.0 Mobile Safari/537.36 Edg/120', ['weft']],
  ['Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1)', ['weft']],
  ['', ['weft']],
])('the tokens of %j', (userAgent, tokens) => expect(agentTokens(userAgent)).toEqual(tokens));

test('the stored form has our rules in the order that decides', () => {
  const robots = parse(
    'User-agent: other\nDisallow: /\nUser-agent: *\nAllow: /\nDisallow: /shop\nAllow: /shop/open\nDisallow: /shop\n' +
      'Crawl-delay: 1.5\nSitemap: /map.xml\nSitemap: https://site.example/map.xml\nSitemap: ftp://a.example/\nSitemap:',
  );
  expect(JSON.parse(JSON.stringify(robots))).toEqual({
    rules: ['+/shop/open', '-/shop'],
    crawlDelayMs: 1500,
    sitemaps: [`${SITE}/map.xml`],
  });
  expect(forbiddenBy(robots, `${SITE}/shop/cart`)).toBe('Disallow: /shop');
});

describe('groups', () => {
  test.each([
    ['ours replaces *', 'User-agent: *\nDisallow: /a\nUser-agent: WEFT/2\nDisallow: /b', ['-/b']],
    ['an empty one of ours allows all', 'User-agent: *\nDisallow: /\nUser-agent: weft\nDisallow:', []],
    ['an empty rule ends the agents', 'User-agent: weft\nDisallow:\nUser-agent: b\nDisallow: /', []],
    ['ours merge', 'User-agent: weft\nDisallow: /a\nUser-agent: b\nUser-agent: weft\nDisallow: /b', ['-/a', '-/b']],
    ['other lines split none', 'User-agent: weft\nSitemap: /s\n\nCrawl-delay: 1\nUser-agent: b\nDisallow: /', ['-/']],
    ['a longer name is another', 'User-agent: weft2\nUser-agent: weft-news\nUser-agent: we\nDisallow: /', []],
    ['a rule outside any is void', 'Disallow: /\nUser-agent: *', []],
    ['slips are forgiven', 'useragent weft\r dissallow : /a # why\rDisallow /b\rAllow me to say', ['-/a', '-/b']],
  ])('%s', (_, text, rules) => expect(parse(text).rules).toEqual(rules));

  test('the first of our names that has a group wins', () => {
    const text = 'User-agent: weft\nDisallow: /a\nUser-agent: mybot\nDisallow: /b';
    expect(parse(text, ['mybot', 'weft']).rules).toEqual(['-/b']);
    expect(parse(text, ['unnamed', 'weft']).rules).toEqual(['-/a']);
  });

  test.each([
    ['User-agent: weft\nCrawl-delay: 1\nUser-agent: slow\nCrawl-delay: 100', 1000],
    ['User-agent: weft\nUser-agent: b\nDisallow: /a\nCrawl-delay: 0,5', 500],
    ['User-agent: *\nCrawl-delay: 9\nUser-agent: weft\nDisallow: /a', 0],
    ['User-agent: *\nCrawl-delay: soon\nCrawl-delay: -3', 0],
    ['User-agent: *\nCrawl-delay: 1e999', 86_400_000],
  ])('the delay of %j', (text, ms) => expect(parse(text).crawlDelayMs).toBe(ms));
});

test.each([
  ['/a', '/ab', true],
  ['/a', '/A', false],
  ['/', '/robots.txt', false],
  ['/*.pdf$', '/a.pdf.pdf', true],
  ['/*.pdf$', '/a.pdf?x', false],
  ['/ab*b$', '/ab', false],
  ['/*?', '/a?', true],
  ['/a$b', '/a$b', true],
  ['/a%2Ab', '/a*b', true],
  ['/a%2Ab', '/axb', false],
  ['/a%24', '/a$', true],
  ['/a[1]|b', '/a%5B1%5D%7cb', true],
  ['/%7Eada', '/~ada', true],
  ['/~ada', '/%7eada', true],
  ['/a/b', '/a%2Fb', false],
  ['/a%2fb', '/a%2Fb', true],
  ['/go?to=https://a', '/go?to=https%3A%2F%2Fa', true],
  ['/go?to=%2Fa', '/go?to=/a', true],
  ['/*to=%2F', '/go?to=%2Fa', true],
  ['/voilà', '/voilà', true],
  ['/voilà', '/voilé', false],
  ['/my files', '/my%20files', true],
  ['private/', '/private/a', true],
  [`${SITE}/a`, '/a', true],
  ['https://other.example/a', '/a', false],
])('Disallow: %s against %s', (rule, path, expected) => {
  expect(forbids(`User-agent: *\nDisallow: ${rule}`, path)).toBe(expected);
});

test('the longest rule wins, and Allow wins a tie however it is spelled', () => {
  expect(forbids('User-agent: *\nAllow: /a\nDisallow: /a/b', '/a/b')).toBe(true);
  expect(forbids('User-agent: *\nDisallow: /%61\nAllow: /a', '/a')).toBe(false);
});

test('encodings', () => {
  const text = 'User-agent: *\r\nDisallow: /café';
  const utf16 = () => Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const bytes of [`\ufeff${text}`, utf16(), utf16().swap16()]) expect(parse(bytes).rules).toEqual(['-/caf%C3%A9']);
  expect(parse(Buffer.from(text, 'latin1')).rules).toEqual(['-/caf%C3%A9', '-/caf%E9']);
});

test('500 KiB are read, and a rule that the limit cuts is dropped', () => {
  const start = `User-agent: *\n#${'x'.repeat(500 * 1024)}\nDisallow: /late\n#`;
  expect(parse(`${start.padEnd(MAX_ROBOTS_BYTES - 12, 'x')}\nDisallow: /cut`).rules).toEqual(['-/late']);
});

test('a pattern made for backtracking, and long runs of white space, come to an end', () => {
  expect(forbids(`User-agent: *\nDisallow: /${'*a'.repeat(500)}b$`, `/${'a'.repeat(5000)}`)).toBe(false);
  expect(forbids(`User-agent: *\nDisallow:${' '.repeat(400_000)}/a`, '/a')).toBe(true);
});

test('wildcards match as a regular expression does', () => {
  const [patterns, paths] = [fc.stringMatching(/^\/[ab*]{0,7}\$?$/), fc.stringMatching(/^\/[ab]{0,8}$/)];
  const agrees = (pattern, path) =>
    forbids(`User-agent: *\nDisallow: ${pattern}`, path) === new RegExp(`^${pattern.replaceAll('*', '.*')}`).test(path);
  fc.assert(fc.property(patterns, paths, agrees), { seed: 1, numRuns: 3000 });
});

test('any bytes give printable rules and a finite delay', () => {
  const words = fc.constantFrom(
    '\nUser-agent: *\n',
    '\nDisallow:',
    '\nAllow: /',
    '\nSitemap:',
    '\nCrawl-delay:',
    '%',
    '*',
  );
  const parts = fc.array(fc.oneof(words, fc.uint8Array()), { maxLength: 30 });
  const holds = (some) => {
    const robots = parse(Buffer.concat(some.map((part) => Buffer.from(part))));
    for (const rule of robots.rules) expect(rule).toMatch(/^[+-][!-~]+$/);
    expect(Number.isSafeInteger(robots.crawlDelayMs)).toBe(true);
    expect(forbiddenBy(robots, `${SITE}/a%?%`) ?? 'Disallow: ').toMatch(/^Disallow: /);
  };
  fc.assert(fc.property(parts, holds), { seed: 1, numRuns: 1000 });
});
