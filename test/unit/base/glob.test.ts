import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GlobIndex } from '../../../libs/base/index.ts';

const textOf = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });

test('the index finds the glob that trying each in order would', () => {
  const property = fc.property(
    fc.array(textOf('ab*'), { maxLength: 60, size: 'max' }),
    textOf('aab*'),
    (globs, text) => {
      const first = globs.findIndex((glob) => new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(text));
      const index = new GlobIndex(globs.map((glob, rank) => ({ glob, rank })));
      expect(index.lowestMatch(text)).toBe(first < 0 ? Infinity : first);
    },
  );
  fc.assert(property, { numRuns: 3000 });
});
