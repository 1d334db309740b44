import { expect, test } from 'vitest';
import { Load } from '../../../libs/control/worker/load.ts';

function lengthsAmong(turns) {
  const load = new Load(1024);
  load.turns = turns;
  return Array.from({ length: 1000 }, () => load.drawTurnMs());
}

test('a few turns all take three seconds', () => {
  expect(new Set(lengthsAmong(20))).toEqual(new Set([3000]));
});

test('the ends of a thousand turns are spread over several gaps, within 15 s', () => {
  const lengths = lengthsAmong(1000);
  expect(Math.min(...lengths)).toBeGreaterThanOrEqual(10_500);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(15_000);
  expect(Math.max(...lengths) - Math.min(...lengths)).toBeGreaterThan(4000);
});
