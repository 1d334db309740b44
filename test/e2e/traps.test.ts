import { expect } from 'vitest';
import { links } from '../support/site.ts';
import { softNotFound, withdrawnRecords } from '../support/trap-sites.ts';
import { test } from '../support/world.ts';

const REPLIES = Array.from({ length: 150 }, (_, at) => `/post?reply=${at + 100}`);
const routesOf = (site) => ({ '*': ({ path }) => site(path) });

test('traps are learned by several slots, explained, revoked by a sample and overruled', async ({ world }) => {
  await world.redis();
  const blog = await world.site({ '*': links(...REPLIES) });
  const endless = await world.site(routesOf(softNotFound));
  const records = await world.site(routesOf(withdrawnRecords));
  const seeds = `${blog.origin}/post ${endless.url} ${records.url}`;
  const status = await world.crawl(`${seeds} --name t --max-pages-per-seed 1000 --host-concurrency 2`);

  expect(new Set(records.paths()).size).toBe(601);
  expect(records.paths()).toHaveLength(601);
  expect(endless.paths().length).toBeLessThan(100);
  const unfetched = REPLIES.filter((path) => blog.count(path) === 0);
  expect(unfetched.length).toBeGreaterThan(75);
  expect(status.traps.map(({ host }) => host).sort()).toEqual([blog.host, endless.host].sort());
  const verdict = status.traps.find(({ host }) => host === blog.host);
  expect(verdict).toMatchObject({ shape: '/post?reply', skipped: unfetched.length });
  expect(await world.pages('--reason trap')).toHaveLength(status.reasons.skipped.trap);
  expect((await world.ok(`why t ${blog.origin}${unfetched[0]}`)).stdout).toMatch(/\d+ pages in a row had nothing new/);
  expect((await world.ok('status')).stdout).toContain(`--not-trap '${verdict.pattern}'`);

  const after = await world.crawl(['--name', 't', '--not-trap', verdict.pattern]);
  expect(blog.paths()).toEqual(['/post', ...REPLIES]);
  expect(after.traps.map(({ host }) => host)).toEqual([endless.host]);
  expect(after.fetched).toBe(status.fetched + unfetched.length);
  expect(after.skipped).toBe(status.skipped - unfetched.length);
});

test('a resumed crawl knows what was learned, and --traps off queues all that was skipped', async ({ world }) => {
  const blog = await world.site({ '*': links(...REPLIES) });
  await world.crawl(`${blog.origin}/post --max-pages 14`);
  await world.crawl('--max-pages none');
  expect(blog.paths().length).toBeLessThan(25);
  const { traps, skipped } = await world.crawl('--traps off');
  expect({ traps, skipped }).toEqual({ traps: [], skipped: 0 });
  expect(blog.paths()).toEqual(['/post', ...REPLIES]);
});
