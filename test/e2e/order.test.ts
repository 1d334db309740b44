import { describe, expect } from 'vitest';
import { isFinished, startConsole } from '../support/console.ts';
import { links } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const numbered = (folder, length) => Array.from({ length }, (_, at) => `/${folder}/${at}`);

describe.concurrent('order and excludes', () => {
  test.for(['--max-pages', '--max-pages-per-seed'])('%s is spent on the preferred pages', async (limit, { world }) => {
    const site = await world.site({
      '/': links(...numbered('old', 5), '/hub', ...numbered('news', 20)),
      '/hub': links('/docs/0'),
      '/docs/0': links(...numbered('docs', 4)),
      '*': links(),
    });
    const status = await world.crawl(`${site.url} ${limit} 6 --prefer /docs/* --defer /old/*`);
    expect(site.paths()).toEqual(['/', ...numbered('docs', 4), '/hub']);
    expect(await world.pages('--skipped')).toHaveLength(status.fetched + status.skipped);
  });

  test('a link that waits under a limit for each seed is not exported as skipped', async ({ world }) => {
    const site = await world.site({ '/': links(...numbered('a', 8)), '*': links() });
    const status = await world.crawl(`${site.url} --max-pages-per-seed 6 --max-pages 2`);
    expect(status).toMatchObject({ queued: 4, skipped: 3 });
    expect(await world.pages('--reason seed-limit')).toHaveLength(3);
  });

  test('a running crawl is steered from another terminal and through the API', async ({ world }) => {
    const site = await world.site({ '/': links('/a', ...numbered('cal', 30)), '/a': links('/deep'), '*': links() });
    const run = world.start(`crawl ${site.url} --name s --max-depth 1 --delay 0 --workers 1 --exclude /a`);
    site.latency = 400;
    await until(() => site.count('/cal/0') > 0);
    await world.ok('set s --delay 1h');
    expect((await world.ok('queue s')).stdout).toMatch(/\d+ +[\d.]+\/cal\/\{n\}\n/);
    site.latency = 0;
    await world.ok('exclude s /cal/*');
    expect((await run.ended).code).toBe(0);
    const fetched = site.paths().length;
    expect(await world.pages('--reason excluded')).toHaveLength(32 - fetched);

    const api = await startConsole(world, ['--allow-private', site.host]);
    await api.ok('PATCH', 'crawls/s/options', { options: { delay: 0, maxDepth: 2 } });
    expect((await api.send('PATCH', '/api/crawls/s/excludes', { add: ['cal'] })).status).toBe(400);
    await api.ok('PATCH', 'crawls/s/excludes', { remove: ['/a', '/cal/*'] });
    expect(await api.status('s', isFinished)).toMatchObject({ fetched: 33, skipped: 0 });
    expect(site.paths()).toHaveLength(33);
    expect(await api.get('crawls/s/queue')).toMatchObject({ queued: 0, shapes: [] });
  });

  test('a crawl that nofollow ended says what lifts it, and a raised depth goes on', async ({ world }) => {
    const nofollow = '<meta name="robots" content="nofollow">';
    const site = await world.site({ '/': nofollow + links('/a'), '/a': links('/b'), '/b': links() });
    const { stderr } = await world.ok(`crawl ${site.url} --delay 0 --workers 1 --no-index`);
    expect(stderr).toContain(`say nofollow. For a site of your own, add --fresh --ignore-robots ${site.host}`);
    expect(await world.crawl(`${site.url} --fresh --ignore-robots ${site.host} --max-depth 1`)).toMatchObject({
      fetched: 2,
    });
    expect(await world.crawl(`${site.url} --max-depth 2`)).toMatchObject({ fetched: 3, skipped: 0 });
  });
});
