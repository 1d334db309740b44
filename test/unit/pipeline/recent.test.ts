import { expect, test } from 'vitest';
import { RecentSet } from '../../../libs/pipeline/recent-set.ts';

const urls = (from, to) => Array.from({ length: to - from }, (_, n) => `http://site.example/page/${from + n}`);

test('it knows the last strings, and none that it was not given', () => {
  const recent = new RecentSet(16);
  for (const url of urls(0, 200_000)) recent.add(url);
  expect(urls(200_000, 700_000).filter((url) => recent.has(url))).toEqual([]);
  expect(urls(0, 50_000).filter((url) => recent.has(url))).toEqual([]);
  expect(urls(150_000, 200_000).filter((url) => !recent.has(url))).toEqual([]);
});

test('a string that is asked for stays', () => {
  const recent = new RecentSet(4);
  recent.add('menu');
  for (const url of urls(0, 1000)) {
    recent.add(url);
    expect(recent.has('menu')).toBe(true);
  }
});
