import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compilePattern, compilePatterns, compileRoute } from '../../../libs/scope/index.ts';

const BOOKS = 'http://xn--bcher-kva.example/caf%C3%A9/1';

test.each([
  'http://bücher.example/*',
  'http://BÜCHER.example/café/*',
  'http://bu\u0308cher.example/caf%C3%A9/*',
  '*://*ücher.example/*',
  'http://xn--bcher-kva.example/café/*',
  're:^http://bücher\\.example/',
])('%s matches an international host, as a pattern and as a rule', (pattern) => {
  const other = 'http://bucher.example/caf%C3%A9/1';
  expect([BOOKS, other].map(compilePattern(pattern))).toEqual([true, false]);
  expect([BOOKS, other].map(compileRoute(pattern).match)).toEqual([{}, undefined]);
});

test('many expressions give the one that trying each in order would', () => {
  const atoms = [
    'a',
    'b',
    '/',
    '.',
    '\\*',
    '[ab]',
    '[^a]',
    '(a|b/)',
    '(?:ab)+',
    'b?',
    'a{2}',
    '^',
    '$',
    '|',
    '(?=a)',
    '(?!b)',
  ];
  const source = fc
    .array(fc.constantFrom(...atoms), { minLength: 3, maxLength: 8 })
    .map((parts) => parts.join('').replace(/^\/+/, '/'));
  const path = fc.string({ unit: fc.constantFrom(...'ab/*') }).map((text) => `/${text}`);
  const property = fc.property(fc.array(source, { minLength: 10, maxLength: 30 }), path, (sources, target) => {
    const first = sources.find((each) => new RegExp(each).test(target));
    expect(compilePatterns(sources.map((each) => `re:${each}`))(`http://a.test${target}`)).toBe(first && `re:${first}`);
  });
  fc.assert(property, { numRuns: 400 });
});

test.each(['re:/facet-N/', 're:^/shop/.*[?&]x=N$', 're:/(tag-N|label-N)/\\d+'])(
  'of 2,000 like %s, few are tried',
  (shape) => {
    const firstMatch = compilePatterns(Array.from({ length: 2000 }, (_, n) => shape.replaceAll('N', String(n))));
    const tries = vi.spyOn(RegExp.prototype, 'test');
    onTestFinished(() => tries.mockRestore());
    const found = firstMatch('http://a.test/shop/facet-1234/tag-1234/5?x=1234');
    expect(tries.mock.calls.length).toBeLessThan(10);
    expect(found).toBe(shape.replaceAll('N', '1234'));
  },
);
