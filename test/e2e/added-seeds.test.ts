import { describe, expect } from 'vitest';
import { links, redirect } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

/** The records by path, once they are known to agree with the counters. */
async function recordsOf(world, status, { origin }) {
  const records = await world.pages('s --skipped');
  const count = (wanted) => records.filter(({ outcome }) => outcome === wanted).length;
  expect(status).toMatchObject({ fetched: count('fetched'), skipped: count('skipped'), failed: count('failed') });
  return Object.fromEntries(records.map((record) => [record.url.replace(origin, ''), record]));
}

describe.concurrent('a seed that is added later', () => {
  test('admits the links that only the scope had refused', async ({ world }) => {
    const other = await world.site({ '*': links() });
    const to = (...paths) => links(...paths.map((path) => other.origin + path));
    const site = await world.site({
      '/': `<meta name="robots" content="nofollow">${to('/shy', '/both')}`,
      '/start': links('/', '/a'),
      '/a': links('/b'),
      '/b': to('/both', '/deep', '/a.zip'),
    });
    await world.crawl(`${site.origin}/start --name s --exclude *.zip`);
    expect(JSON.parse((await world.ok(`add s ${other.url} --json`)).stdout)).toEqual({ added: 1 });
    const records = await recordsOf(world, await world.crawl('--name s'), other);
    expect(other.paths()).toEqual(['/', '/both', '/deep']);
    expect(records['/deep']).toMatchObject({ depth: 3, via: `${site.origin}/b` });
    expect(records['/shy']).not.toHaveProperty('link');
  });

  test('reads as pages, once, what was only checked', async ({ world }) => {
    const other = await world.site({
      '/': redirect('/home'),
      '/home': links('/near'),
      '/deep': links('/deeper'),
      '/down': ({ earlier }) => (earlier < 1 ? { status: 500 } : links()),
      '/gone': { status: 404 },
      '*': links(),
    });
    const site = await world.site({
      '/': links(...['/', '/deep', '/down', '/gone'].map((path) => other.origin + path)),
    });
    await world.crawl(`${site.url} --name s --external check --retries 0 --allow-private 127.0.0.0/8`);
    const records = await recordsOf(world, await world.crawl(`${other.url} --name s`), other);
    expect(Object.values(records).filter(({ external }) => external)).toEqual([]);
    expect(records).toMatchObject({ '/near': { status: 200 }, '/deeper': { status: 200 }, '/down': { status: 200 } });
    await world.crawl(`${other.origin}/more --name s`);
    expect(['/', '/deep', '/gone'].map(other.count)).toEqual([2, 2, 2]);
  });

  test('turns checks that still wait into pages', async ({ world }) => {
    const other = await world.site({ '/deep': links('/deeper'), '*': links() });
    const site = await world.site({ '/': links(`${other.origin}/deep`) });
    await world.crawl(`${site.url} --name s --external check --max-pages 1`);
    await recordsOf(world, await world.crawl(`${other.url} --name s --max-pages none`), other);
    expect(other.paths()).toEqual(['/', '/deep', '/deeper']);
  });

  test('reaches a running crawl', async ({ world }) => {
    const other = await world.site({ '*': links() });
    const site = await world.site({ '/': links(`${other.origin}/deep`, '/slow'), '/slow': links() });
    const run = world.start(
      `crawl ${site.url} --name s --delay 1h --workers 1 --no-index --ignore-robots ${site.host}`,
    );
    await until(async () => site.count('/') === 1 && (await world.status('s')).skipped === 1);
    await world.ok(`add s ${other.url}`);
    expect(await world.status('s')).toMatchObject({ skipped: 0, queued: 3 });
    run.kill('SIGINT');
    await run.ended;
  });
});

test.concurrent('retry reaches a failure whose seed is at its limit', async ({ world }) => {
  const site = await world.site({
    '/': links('/down', '/a', '/b', '/c'),
    '/down': ({ earlier }) => (earlier < 1 ? { status: 500 } : links('/d')),
    '*': links(),
  });
  expect(await world.crawl(`${site.url} --name s --max-pages-per-seed 3 --retries 0`)).toMatchObject({ failed: 1 });
  expect((await world.ok('retry s')).stdout).toContain('Queued 1 failed URL');
  await recordsOf(world, await world.crawl('--name s'), site);
  expect(site.paths()).toEqual(['/', '/a', '/b', '/down', '/down']);
});

test.concurrent('a rule reads a seed that is a feed, whose entries are still followed', async ({ world }) => {
  const body = '<rss version="2.0"><channel><item><title>Ice</title><link>/n/1</link></item></channel></rss>';
  const site = await world.site({
    '/feed': { headers: { 'content-type': 'application/rss+xml' }, body },
    '*': links(),
  });
  const rules = [
    { match: '/feed', fields: { title: 'item title' } },
    { match: '/n/:id', follow: 'a' },
  ];
  world.write('crawl.json', JSON.stringify({ rules }));
  const records = await recordsOf(world, await world.crawl(`${site.origin}/feed --name s --config crawl.json`), site);
  expect(records).toMatchObject({ '/feed': { fields: { title: 'Ice' } }, '/n/1': { status: 200 } });
});
