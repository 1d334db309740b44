import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffTexts, MAX_DIFF_LENGTH, readDiff } from '../../../libs/base/text-diff/index.ts';

const numbered = (count, word) => Array.from({ length: count }, (_, at) => `${word}${at}`).join('\n');

test('a diff has a line of context, and marks the words that differ', () => {
  const diff = diffTexts('a\nb\nThe fee is 5 euros.\nc\nd', 'a\nb\nThe fee is 7 euros.\nc\nd');
  expect(diff).toBe('@@ -2,3 +2,3 @@\n b\n-The fee is 5 euros.\n+The fee is 7 euros.\n c\n');
  const marked = readDiff(diff).map(({ kind, pieces }) => [kind, pieces.find(({ isMarked }) => isMarked)?.text]);
  expect(marked.slice(1, 4)).toEqual([
    ['context', undefined],
    ['removed', '5'],
    ['added', '7'],
  ]);
  expect(diffTexts('', 'new')).toBe('@@ -0,0 +1,1 @@\n+new\n');
  expect(diffTexts('same', 'same')).toBe('');
});

test('a diff turns one text into the other', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', '-c', '+d', '@@ e', '\\ f'), { minLength: 1 })
    .map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(text, text, (before, after) => applyPatch(`${before}\n`, diffTexts(before, after)) === `${after}\n`),
  );
});

test('long texts that have nothing in common give a diff that is cut, and says so', () => {
  const diff = diffTexts(numbered(20_000, 'a'), numbered(20_000, 'b'));
  expect(diff.length).toBeLessThanOrEqual(MAX_DIFF_LENGTH);
  expect(diff).toMatch(/^@@ -1,20000 \+1,20000 @@\n-a0\n.*\n\\ The rest is left out.\n$/s);
});
