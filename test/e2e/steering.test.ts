import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { enrolled, key } from '../support/cluster.ts';
import { links, plain, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const QUICK = '--workers 1 --no-index';

describe.concurrent('steering', () => {
  test('Ctrl-C commits the work in hand, and the same command resumes', async ({ world }) => {
    const site = await world.site(tree(150), { latency: 30 });
    const command = `crawl ${site.url} --name s --delay 0 ${QUICK}`;
    const first = world.start(command);
    await until(() => site.log.length > 20);
    first.kill('SIGINT');
    expect((await first.ended).code).toBe(130);
    expect(first.stderr).toContain('weft crawl --name s');
    expect(await world.status()).toMatchObject({ state: 'stopped', active: 0, fetched: site.paths().length });
    site.latency = 0;
    await world.ok(command);
    expect(site.paths()).toEqual(treePaths(150));

    expect((await world.ok(command)).stderr).toMatch(/s is already finished.*--fresh/);
    const refused = await world.run(`${command} --scope domain`);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/--scope host.*--name.*--fresh/)]);
    expect(site.paths()).toHaveLength(150);
    await world.ok(`${command} --fresh --max-pages 1`);
    expect(await world.pages()).toHaveLength(1);
    const [aside] = readdirSync(world.path('crawls/.replaced'));
    expect(await world.pages(`${aside} --data crawls/.replaced`)).toHaveLength(150);
  });

  test.for([
    ['a second Ctrl-C', '1h'],
    ['the end of the grace period', '200ms'],
  ])('%s stops at once, with Redis away too, and loses nothing', async ([, grace], { world }) => {
    const redis = await world.redis();
    const site = await world.site({ ...tree(20), '/5': ({ earlier }) => (earlier < 1 ? undefined : links()) });
    const run = world.start(`crawl ${site.url} --delay 0 --timeout 1h --grace ${grace} ${QUICK}`);
    await until(() => site.count('/5') === 1);
    redis.signal('SIGSTOP');
    // By then each of the coordinator's periodic tasks is waiting for Redis.
    await sleep(2500);
    run.kill('SIGTERM');
    await until(() => run.stderr.includes('Stopping'));
    if (grace === '1h') await until(() => !run.kill('SIGINT') || run.code, { every: 200 });
    expect((await run.ended).code).toBe(130);
    redis.signal('SIGCONT');
    expect(await world.crawl(site.url)).toMatchObject({ fetched: 20, failed: 0 });
    expect(await world.pages()).toHaveLength(20);
  });

  test('pause, add, resume, why and stop act on a crawl in another terminal', async ({ world }) => {
    const site = await world.site({ ...tree(400, 400), '/robots.txt': plain('User-agent: *\nDisallow: /1$') });
    const added = await world.site({ '/': links() });
    const run = world.start(`crawl ${site.url} --name s --delay 300ms ${QUICK}`);
    await until(() => site.log.length > 3);
    expect((await world.status()).hosts).toMatchObject([{ host: site.host, waitsFor: 'delay', gapMs: 300 }]);
    expect((await world.ok('pause')).stdout).toBe('s is paused.\n');
    const paused = await until(async () => {
      const status = await world.status();
      return status.active === 0 && status;
    });
    expect(paused).toMatchObject({ state: 'paused', fetched: site.paths().length });

    await world.ok(`add s ${added.url}`);
    const why = async (url) => JSON.parse((await world.ok(`why s ${url} --json`)).stdout);
    expect(await why(`${site.origin}/399#part`)).toMatchObject({
      outcome: 'waiting',
      ahead: 399 - paused.fetched - 1,
      until: null,
    });
    expect(await why(`${site.origin}/1`)).toMatchObject({
      outcome: 'skipped',
      reason: 'robots',
      detail: 'Disallow: /1$',
    });
    expect(await why(`${site.origin}/400`)).toMatchObject({ outcome: 'never-met' });
    expect((await world.ok(`why s ${site.origin}/2`)).stdout).toMatch(
      /fetched +HTTP 200.*when .*from +http.*stored +warc\//s,
    );
    expect([site.paths().length, added.log]).toEqual([paused.fetched, []]);

    await world.ok('resume');
    await until(() => added.count('/') === 1);
    expect((await world.ok('stop')).stdout).toBe('s is stopped.\n');
    expect((await run.ended).code).toBe(130);
  });

  test('a changed pace reaches running workers, and delete leaves nothing', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(100_000));
    const worker = world.start('worker');
    const first = world.start(`coordinator ${site.url} --name s --delay 1h`);
    await until(() => client.hget(key('s', `host:${site.host}`), 'gapMs'));
    const second = world.start('coordinator --name s --delay 1ms');
    await until(() => site.log.length > 300);

    const unasked = await world.run('delete s');
    expect([unasked.code, unasked.stderr]).toEqual([2, expect.stringContaining('--yes')]);
    await world.ok('delete s --yes');
    for (const coordinator of [first, second]) expect((await coordinator.ended).stderr).toContain('s was deleted');
    worker.kill('SIGTERM');
    expect((await worker.ended).code).toBe(0);
    expect(await client.keys('*')).toEqual([]);
    expect(existsSync(world.path('crawls/s'))).toBe(false);
  });

  test('delete ends a weft crawl that has a private Redis', async ({ world }) => {
    const site = await world.site(tree(1000));
    const run = world.start(`crawl ${site.url} --delay 100ms --workers 1`);
    await until(() => site.log.length > 2);
    await world.ok('delete --yes');
    expect((await run.ended).code).toBe(130);
    expect(readdirSync(world.path('crawls'))).toEqual([]);
  });

  test('a crawl sleeps outside its window, and wakes inside', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(5));
    const hour = (ahead) => `${(new Date().getUTCHours() + ahead) % 24}:00`;
    const run = world.start(['crawl', site.url, '--name', 's', '--window', `${hour(2)}-${hour(3)} UTC`, '--delay', 0]);
    await until(async () => (await enrolled(client, 's')).length > 0 && (await client.zcard(key('s', 'due'))) === 1);
    expect((await world.status()).holdUps).toEqual([expect.stringContaining('sleeps outside its window')]);
    expect(site.log).toEqual([]);
    await world.ok(['coordinator', '--name', 's', '--window', `${hour(23)}-${hour(2)} UTC`]);
    expect((await run.ended).code).toBe(0);
    expect(site.paths()).toEqual(treePaths(5));
  });
});
