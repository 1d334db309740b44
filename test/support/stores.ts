import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { digestOf, warcRecords } from './cluster.ts';
import { jsonLines } from './world.ts';

/**
 * A machine that has only the bucket exports exactly these URLs, and another tool finds each page's bytes in the
 * objects. `objects` gives the store's keys and contents.
 */
export async function expectInStore(world, { store, name, objects }, urls) {
  const bare = { env: { WEFT_DATA: 'nothing-here', WEFT_REDIS: '' } };
  const pages = jsonLines((await world.ok(`export ${name} --store ${store}`, bare)).stdout);
  expect(pages.map(({ url }) => url).sort()).toEqual(urls.toSorted());
  for (const [key, bytes] of objects) {
    const path = world.path('copied', name, key.replace(/^.*?\/[\da-f]{16}\//, ''));
    mkdirSync(dirname(path), { recursive: true });
    if (/\/[\da-f]{16}\//.test(key)) writeFileSync(path, bytes);
  }
  const records = await warcRecords(world.path('copied', name));
  const digests = new Map(records.map(({ file, offset, body }) => [`${file} ${offset}`, digestOf(body)]));
  expect(pages.filter(({ warc, digest }) => digests.get(`${warc?.file} ${warc?.offset}`) !== digest)).toEqual([]);
  return pages;
}

export const holdUpsOf = async (world, name) => (await world.status(name)).holdUps.join(' ');
