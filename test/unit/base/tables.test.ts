import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyTable, StringTable } from '../../../libs/base/tables/index.ts';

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

test('tables that outgrow their memory lose nothing', () => {
  const keys = new KeyTable();
  for (let n = 0n; n < 450_000n; n++) keys.set(n * n, n);
  for (let n = 0n; n < 450_000n; n += 97n) expect([keys.get(n * n), keys.get(-n - 1n)]).toEqual([n, undefined]);
  keys.close();

  const texts = new StringTable();
  const textOf = (n) => `${n} é ${'x'.repeat(99_991)}`;
  for (let n = 0; n < 200; n++) texts.set(`key ${n}`, textOf(n));
  const { mark } = texts;
  texts.set('key 7', null);
  for (let n = 0; n < 200; n++) expect(texts.get(`key ${n}`) === (n === 7 ? null : textOf(n))).toBe(true);
  expect([texts.has('key 7'), texts.has('key 200'), [...texts.setSince(mark)]]).toEqual([true, false, [null]]);
  texts.close();
});
