import { expect, test } from 'vitest';
import { compilePattern, coveringAreas, judge, landingArea, scopeRules, seedArea } from '../../../libs/scope/index.ts';

test.each([
  ['host', 'https://site.example/a', 'http://www.site.example:8080/b', true],
  ['host', 'https://www.site.example/', 'https://site.example/', true],
  ['host', 'https://site.example/', 'https://blog.site.example/', false],
  ['domain', 'https://www.site.co.uk/', 'https://blog.site.co.uk/', true],
  ['domain', 'https://site.co.uk/', 'https://other.co.uk/', false],
  ['domain', 'https://one.github.io/', 'https://two.github.io/', false],
  ['prefix', 'https://site.example/guide', 'https://site.example/guide/a?b', true],
  ['prefix', 'https://site.example/guide', 'https://site.example/guide-old', false],
  ['prefix', 'https://site.example/guide/intro.html', 'https://site.example/guide/next.html', true],
  ['prefix', 'https://site.example/guide/intro.html', 'https://site.example/', false],
  ['prefix', 'https://site.example/3.11', 'https://site.example/3.12/', false],
  ['prefix', 'https://site.example/~ada/', 'https://site.example/%7Eada/notes', true],
])('under %s, the seed %s covers %s: %s', (kind, seed, url, covered) => {
  expect([...coveringAreas(url, kind)].includes(seedArea(seed, kind))).toBe(covered);
});

test("a seed's redirect brings in a host from its front page, and else a prefix", () => {
  const area = (seed, url, kind) => landingArea({ seed: `https://old.example${seed}`, url }, kind);
  expect(area('/', 'https://www.new.example/index.php?from=old', 'host')).toBe('new.example');
  expect(area('/', 'https://new.example/', 'domain')).toBe('*.new.example');
  expect(area('/', 'https://social.example/our-page', 'domain')).toBe('social.example/our-page');
  expect(area('/', 'https://new.example/en/home', 'host')).toBe('new.example/en');
  expect(area('/shop', 'https://new.example/shops/ours', 'host')).toBe('new.example/shops/ours');
});

test.each([
  ['/docs/*', 'https://a.example/docs/x/y?z', true],
  ['/docs/*', 'https://a.example/old/docs/x', false],
  ['/docs/**/*.html', 'https://a.example/docs/a/b.html', true],
  ['*.pdf', 'https://a.example/a.pdf.html', false],
  ['*?sort=*', 'https://a.example/list?sort=up', true],
  ['*?sort=*', 'https://a.example/resort=up', false],
  ['/a*a', 'https://a.example/a', false],
  ['/café/*', 'https://a.example/caf%C3%A9/menu', true],
  ['https://blog.*', 'https://blog.a.example/', true],
  ['re:/\\d{4}/', 'https://a.example/news/2020/x', true],
  ['re:^/news$', 'https://a.example/news/', false],
])('the pattern %s matches %s: %s', (pattern, url, matches) => {
  expect(compilePattern(pattern)(url)).toBe(matches);
});

test('a pattern that can match nothing is refused', () => {
  expect(() => compilePattern('logout')).toThrow('Try "*logout*"');
  expect(() => compilePattern('re:(')).toThrow('not a regular expression');
});

const rules = scopeRules({ include: ['/in/*'], exclude: ['*.zip'], maxDepth: 3 });
const reasonFor = (path, { isCovered = true, ...more } = {}) =>
  judge(rules, { url: `https://a.example${path}`, depth: 1, ...more }, isCovered)?.reason;

test('exclude wins, include only narrows, and seeds are exempt', () => {
  expect(reasonFor('/in/a')).toBeUndefined();
  expect(reasonFor('/in/a.zip')).toBe('excluded');
  expect(reasonFor('/out')).toBe('not-included');
  expect(reasonFor('/in/a', { isCovered: false })).toBe('out-of-scope');
  expect(reasonFor('/in/a', { depth: 4 })).toBe('max-depth');
  expect(reasonFor('/out.zip', { isCovered: false, kind: 'seed' })).toBeUndefined();
});

test('an asset may be anywhere and a little deeper, but an exclude holds for it', () => {
  expect(reasonFor('/out.css', { isCovered: false, kind: 'asset', depth: 5 })).toBeUndefined();
  expect(reasonFor('/out.css', { kind: 'asset', depth: 50 })).toBe('max-depth');
  expect(reasonFor('/out.zip', { kind: 'asset' })).toBe('excluded');
});

test("a step's refusal counts only where the URL itself gives no reason", () => {
  const refusal = { reason: 'nofollow' };
  expect([reasonFor('/in/a', { refusal }), reasonFor('/in/a.zip', { refusal })]).toEqual(['nofollow', 'excluded']);
});

test.each([
  ['/in/2011/11/11/11/11', undefined],
  ['/in/docs/docs/docs', undefined],
  ['/in/a/b/a/b/a/b/a/b', 'repeating-segments'],
  ['/in/x/1a/x/2a/x/3a/x/4a/x/5a/x/6a/x', 'repeating-segments'],
])('the path %s is a trap: %s', (path, reason) => {
  expect(reasonFor(path)).toBe(reason);
});
