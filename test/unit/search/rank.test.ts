import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rankPairs } from '../../../libs/search/rank/index.ts';
import { referenceRank } from '../../support/captor.mjs';

test('a link to a dangling node gives the ranks that solve the equations', () => {
  expect(rankPairs([['a', 'b']])).toEqual([
    { id: 'b', rank: expect.closeTo(37 / 57, 8) },
    { id: 'a', rank: expect.closeTo(20 / 57, 8) },
  ]);
});

test('any pairs rank as in the textbook, with repeats and self-links dropped', () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(12), fc.nat(12)), { maxLength: 60 }), (pairs) => {
    const nodes = [...new Set(pairs.flat())];
    const distinct = [...new Map(pairs.map((pair) => [`${pair}`, pair])).values()].filter(([a, b]) => a !== b);
    const expected = referenceRank(
      nodes.length,
      ...[0, 1].map((end) => distinct.map((pair) => nodes.indexOf(pair[end]))),
    );
    const ranked = rankPairs(pairs.map((pair) => pair.map(String)));
    expect(ranked).toHaveLength(nodes.length);
    for (const { id, rank } of ranked) expect(rank).toBeCloseTo(expected[nodes.indexOf(Number(id))], 7);
  });
  fc.assert(property);
});

test('a long list of links is ranked whole, and top cuts among equals', () => {
  const ring = Array.from({ length: 70_000 }, (_, n) => [`${n}`, `${(n + 1) % 70_000}`]);
  expect(rankPairs(ring, 2)).toEqual(['0', '1'].map((id) => ({ id, rank: expect.closeTo(1 / 70_000, 12) })));
});
