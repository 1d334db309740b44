import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { digestOf, warcRecords } from './cluster.ts';
import { jsonLines } from './world.ts';

/** Nothing lost: the export has exactly these URLs, the counters agree, and every file reads whole in another tool. */
export async function expectWhole(world, name, urls) {
  const [pages, status] = await Promise.all([world.pages(name), world.status(name)]);
  expect(pages.map(({ url }) => url).sort()).toEqual(urls.toSorted());
  const failed = pages.filter(({ outcome }) => outcome === 'failed').length;
  expect(status).toMatchObject({ state: 'finished', queued: 0, active: 0, fetched: pages.length - failed, failed });

  const records = await warcRecords(world.path('crawls', name));
  const stored = new Map(
    records.map(({ file, offset, url, body }) => [`${file} ${offset}`, `${url} ${digestOf(body)}`]),
  );
  const unread = pages.filter(
    ({ url, warc, digest }) => warc && stored.get(`${warc.file} ${warc.offset}`) !== `${url} ${digest}`,
  );
  expect(unread).toEqual([]);
  for (const log of readdirSync(world.path('crawls', name, 'log'))) {
    expect(() => jsonLines(readFileSync(world.path('crawls', name, 'log', log), 'utf8'))).not.toThrow();
  }
  return pages;
}

export const urlsOf = (sites, paths) => sites.flatMap(({ origin }) => paths.map((path) => origin + path));
