import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyTable } from '../../../libs/base/index.ts';

test('it holds what a Map would, through growth and for keys with a zero half', () => {
  const int64 = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  const keys = [0n, 1n, -1n, 1n << 32n, ...fc.sample(int64, 5000)];
  const table = new KeyTable();
  const map = new Map();
  for (const [at, key] of keys.entries()) {
    expect(table.get(key)).toBe(map.get(key));
    table.set(key, BigInt(-at));
    map.set(key, BigInt(-at));
  }
  expect(keys.map((key) => table.get(key))).toEqual(keys.map((key) => map.get(key)));
});
