import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readQuery, snippetOf, splitWords } from '../../../libs/search/words/index.ts';

test.each([
  ['Déjà-vu, ＷＩＤＥ ΟΔΟΣ soft\u00adware', 'deja vu wide οδοσ software'],
  ['配置Linux防火墙。', '配置 linux 防火墙'],
  ['設定する', '設定 定す する る'],
  ['서버를 켠다', '서버 버를 를 켠다 다'],
])('%s is split into %s', (text, words) => {
  expect(
    splitWords(text)
      .words.replace(/[ -/]+/g, ' ')
      .trim(),
  ).toBe(words);
});

test('a snippet is the stretch with the most terms, cut between words, and marks whole words only', () => {
  const text = `A cat. ${'filler words '.repeat(40)}The catalog lists\na cat and a dog. ${'more words '.repeat(40)}`;
  const { snippet, highlights } = snippetOf(text, readQuery('dog cat'));
  expect(snippet).toMatch(/^…(filler|words) .* The catalog lists a cat and a dog\. .* (more|words)…$/);
  expect(highlights.map((range) => snippet.slice(...range))).toEqual(['cat', 'dog']);
});

test('a word is marked in its place, whatever text comes before it', () => {
  const property = fc.property(fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }), (before) => {
    const { snippet, highlights } = snippetOf(`${before} Zwölfeck 𠮷`, readQuery('zwolfeck'));
    expect(highlights.map((range) => snippet.slice(...range))).toEqual(['Zwölfeck']);
    expect(snippet.isWellFormed()).toBe(true);
  });
  fc.assert(property, { numRuns: 300 });
});

// Quadratic work on any of these would outlast the test's time limit.
test.each([
  ['accents', '\u0301\u0323'],
  ['marks that meet once a soft hyphen is gone', '\u05a0\u00ad\u0591'],
  ['letters that decompose to marks', '\uff9e\u0334'],
  ['ligatures', 'ﬁ '],
])('a run of 100,000 %s hides no word', (_, unit) => {
  const text = `tide a${unit.repeat(100_000)} logger`;
  expect(splitWords(text).words).toMatch(/^tide a.* logger$/s);
  const { snippet, highlights } = snippetOf(text, readQuery('logger'));
  expect(highlights.map((range) => snippet.slice(...range))).toEqual(['logger']);
});
