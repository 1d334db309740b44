import { describe, expect } from 'vitest';
import { links, plain } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

/** Each first path segment is a section of `size` pages, for one crawl to take. */
const sections = (size) => ({
  '*': ({ path }) => links(...Array.from({ length: size - 1 }, (_, page) => `/${path.split('/')[1]}/${page}`)),
});

const coordinate = (world, site, name, flags = '--delay 0') =>
  world.ok(`coordinator ${site.origin}/${name}/ --name ${name} --scope prefix --no-index --json ${flags}`);

describe.concurrent('crawls on one Redis', () => {
  test('keep one pace at a host, from the first request of the later one, and take turns', async ({ world }) => {
    await world.redis();
    const site = await world.site(sections(25), { latency: 30 });
    world.start('worker');
    world.start('worker');
    const first = coordinate(world, site, 'a', '--delay 200ms');
    await until(() => site.log.length > 2);
    await Promise.all([first, coordinate(world, site, 'b', '--delay 0 --host-concurrency 4')]);
    const pages = site.log.filter(({ path }) => path !== '/robots.txt');
    expect(pages).toHaveLength(50);
    // The second crawl may be as hasty as it was told to be, but never next to a request of the first.
    for (const page of pages.filter(({ path }) => path.startsWith('/a/'))) {
      const isTooNear = (other) => other.at < page.endedAt + 200 && page.at < other.endedAt + 200;
      expect(pages.filter((other) => other !== page && isTooNear(other)).map(({ path }) => path)).toEqual([]);
    }
  });

  test("obey each other's Retry-After, and give a host up that asks for more than --give-up", async ({ world }) => {
    await world.redis();
    const hasBoth = (site) => ['/a/', '/b/'].every((path) => site.count(path) > 0);
    const refusing = async (seconds) => {
      const site = await world.site({
        '/robots.txt': plain('User-agent: *\nCrawl-delay: 0.1'),
        '*': (request) => {
          if (site.refusal || !hasBoth(site)) return sections(hasBoth(site) ? 3 : 200)['*'](request);
          site.refusal = site.log.at(-1);
          return { status: 429, headers: { 'retry-after': seconds } };
        },
      });
      return site;
    };
    const briefly = await refusing('3');
    const forADay = await refusing('86400');
    world.start('worker');
    const crawl = (name) =>
      world.run(
        `coordinator ${briefly.origin}/${name}/ ${forADay.origin}/${name}/ --name ${name} --scope prefix --no-index --delay 0`,
      );
    const crawls = [crawl('a'), crawl('b')];
    const after = (site) => site.refusal && site.log[site.log.indexOf(site.refusal) + 1];
    await until(() => after(briefly) && forADay.refusal);
    expect(after(briefly).at - briefly.refusal.endedAt).toBeGreaterThanOrEqual(3000);
    for (const name of ['a', 'b']) await until(async () => (await world.status(name)).reasons.failed.throttled > 0);
    for (const name of ['a', 'b']) await world.ok(`stop ${name}`);
    await Promise.all(crawls);
    expect(after(forADay)).toBeUndefined();
  });

  test("share a worker's --concurrency", async ({ world }) => {
    await world.redis();
    let open = 0;
    let mostOpen = 0;
    const route = ({ response }) => {
      mostOpen = Math.max(mostOpen, ++open);
      setTimeout(() => response.end(links(), () => open--), 300);
    };
    const sites = await Promise.all(Array.from({ length: 16 }, () => world.site({ '/': route })));
    const seedsOf = (some) => some.map(({ url }) => url).join(' ');
    const crawls = [
      world.ok(`coordinator ${seedsOf(sites.slice(0, 8))} --name a --no-index --delay 0`),
      world.ok(`coordinator ${seedsOf(sites.slice(8))} --name b --no-index --delay 0`),
    ];
    for (const name of ['a', 'b'])
      await until(async () => (await world.run(`status ${name}`)).stdout.includes('running'));
    world.start('worker --concurrency 3');
    await Promise.all(crawls);
    expect(mostOpen).toBeLessThanOrEqual(3);
    expect(sites.map((site) => site.count('/'))).toEqual(sites.map(() => 1));
  });

  test('claim nothing while one is alone', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(sections(5));
    await world.crawl(`${site.origin}/a/`);
    expect(await client.keys('weft:host:*')).toEqual([]);
  });
});
