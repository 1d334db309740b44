import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { key } from '../support/cluster.ts';
import { links } from '../support/site.ts';
import { test } from '../support/world.ts';

const PAGES = ['/1', '/2', '/3', '/4'];

const logLinesOf = (folder) =>
  readdirSync(folder)
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').split('\n').filter(Boolean))
    .map((text) => JSON.parse(text));

/** Sites that count together how many requests are open. */
async function countedSites(world, count) {
  const open = { now: 0, most: 0 };
  const route = async () => {
    open.most = Math.max(open.most, ++open.now);
    await sleep(10);
    open.now--;
    return links(...PAGES);
  };
  const sites = await Promise.all(Array.from({ length: count }, () => world.site({ '*': route })));
  return { sites, open, seeds: sites.map(({ url }) => url).join(' ') };
}

describe.concurrent('a turn that rests', () => {
  test('keeps its lease, and leaves its place to other hosts', async ({ world }) => {
    const { sites, open, seeds } = await countedSites(world, 3);
    await world.crawl(`${seeds} --name r --delay 300ms --workers 1 --concurrency 1`);
    const lines = logLinesOf(join(world.dir, 'crawls/r/log')).filter(
      ({ kind, depth }) => kind === 'page' && depth === 1,
    );
    expect(lines).toHaveLength(3 * PAGES.length);
    expect(new Set(lines.map(({ lease }) => lease)).size).toBeLessThan(lines.length);
    const hostsInOrder = lines.toSorted((a, b) => a.fetchedAt.localeCompare(b.fetchedAt)).map(({ via }) => via);
    expect(hostsInOrder.filter((host, at) => host !== hostsInOrder[at - 1]).length).toBeGreaterThan(3);
    expect(open.most).toBe(1);
    for (const site of sites) expect(Math.min(...site.gaps())).toBeGreaterThanOrEqual(300);
  });

  test('is followed by the next with no job between them, and with the whole gap', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site({ '*': ({ path }) => links(`/${Math.min(Number(path.slice(1)) + 1, 9)}`) });
    expect(await world.crawl(`${site.url} --name r --delay 300ms`)).toMatchObject({ fetched: 10 });
    // Each page is found by the one before it, and so is a turn of its own.
    expect(Number(await client.get(key('r', 'turns:id')))).toBeLessThan(10);
    expect(Math.min(...site.gaps())).toBeGreaterThanOrEqual(300);
  });

  test('gives its host back when the process keeps enough', async ({ world }) => {
    const { sites, open, seeds } = await countedSites(world, 10);
    await world.crawl(`${seeds} --name r --delay 300ms --workers 1 --concurrency 1`);
    expect(sites.map((site) => site.paths())).toEqual(sites.map(() => ['/', ...PAGES]));
    expect(open.most).toBe(1);
  });
});
