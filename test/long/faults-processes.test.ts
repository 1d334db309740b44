import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { commandOf, descendants, enrolled, isAlive, key, startWorkers } from '../support/cluster.ts';
import { links, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';

const requests = (sites) => sites.reduce((sum, { log }) => sum + log.length, 0);

async function afterMore(sites, count) {
  const before = requests(sites);
  await until(() => requests(sites) >= before + count);
}

const workerOf = (run) => descendants(run.pid).find((pid) => commandOf(pid).includes('child.js worker'));

describe.concurrent('kill -9 loses nothing', () => {
  test('of a worker under weft crawl, again and again, and of its private Redis', async ({ world }) => {
    const sites = await Promise.all([0, 1, 2].map(() => world.site(tree(300), { latency: 40 })));
    const run = world.start([
      'crawl',
      ...sites.map(({ url }) => url),
      ...'--name k --delay 0 --workers 1 --no-index'.split(' '),
    ]);
    for (const victim of ['child.js worker', 'child.js worker', '-server', 'child.js worker']) {
      await afterMore(sites, 40);
      process.kill(
        descendants(run.pid).find((pid) => commandOf(pid).includes(victim) && !commandOf(pid).startsWith('/bin/sh')),
        'SIGKILL',
      );
    }
    for (const site of sites) site.latency = 0;
    expect((await run.ended).code, run.stderr).toBe(0);
    await expectWhole(world, 'k', urlsOf(sites, treePaths(300)));
    expect(run.stderr.match(/Another takes its place/g).length).toBeGreaterThanOrEqual(3);
    expect(run.stderr).toContain('The private Redis died');
  });

  test('of weft crawl itself, whose children and Redis end with it', async ({ world }) => {
    const site = await world.site(tree(200), { latency: 30 });
    const run = world.start(`crawl ${site.url} --name k --delay 0 --workers 2`);
    await afterMore([site], 30);
    const family = descendants(run.pid);
    run.kill('SIGKILL');
    await until(() => !family.some(isAlive));
    expect(await world.status()).toMatchObject({ state: 'stopped', active: 0, workers: 0 });
    site.latency = 0;
    await world.crawl('--name k');
    await expectWhole(world, 'k', urlsOf([site], treePaths(200)));
  });

  test('of a worker in mid-write, and of the coordinator: the other worker mends the files and finishes', async ({
    world,
  }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(200), { latency: 30 });
    const [first] = await startWorkers(world, 'k', 1);
    const coordinator = world.start(`coordinator ${site.url} --name k --delay 0`);
    await afterMore([site], 30);
    first.kill('SIGKILL');
    coordinator.kill('SIGKILL');
    await first.ended;
    const [warc, log] = ['warc', 'log'].map((kind) =>
      world.path('crawls/k', kind, readdirSync(world.path('crawls/k', kind))[0]),
    );
    appendFileSync(warc, readFileSync(warc).subarray(0, 100));
    appendFileSync(log, '{"kind":"page","key":"1');
    site.latency = 0;
    await world.ok('worker k');
    await expectWhole(world, 'k', urlsOf([site], treePaths(200)));
    expect(await client.exists(key('k', 'void'), key('k', 'dead'), key('k', 'leased'))).toBe(0);
  });

  test('of the coordinator while it seeds: the seeds come from the folder on resume', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site({ '*': links() });
    const input = Array.from({ length: 100_000 }, (_, at) => `${site.origin}/${at}\n`).join('');
    const coordinator = world.start('coordinator --seeds-file - --name k --delay 0 --max-pages 1', { input });
    await until(() => client.hget(key('k', 'counts'), 'queued'), { every: 2 });
    await client.client('PAUSE', 300, 'WRITE');
    coordinator.kill('SIGKILL');
    expect((await world.status()).holdUps).toContainEqual(expect.stringContaining('Seeds are still going in'));
    expect(await world.crawl('--name k')).toMatchObject({ fetched: 1, queued: 99_999 });
  });
});

describe.concurrent('a worker', () => {
  test('that stays frozen does not keep weft crawl from ending', async ({ world }) => {
    const site = await world.site(tree(40), { latency: 30 });
    const run = world.start(`crawl ${site.url} --delay 0 --workers 2 --no-index`);
    await afterMore([site], 5);
    const frozen = descendants(run.pid).find((pid) => commandOf(pid).includes('child.js worker'));
    process.kill(frozen, 'SIGSTOP');
    expect((await run.ended).code, run.stderr).toBe(0);
    expect(isAlive(frozen)).toBe(false);
    await expectWhole(world, site.host, urlsOf([site], treePaths(40)));
  });

  test('that cannot start ends the crawl with an error, rather than being replaced for ever', async ({ world }) => {
    world.write('sabotage.cjs', 'if (process.send) throw new Error("broken install");');
    const env = { NODE_OPTIONS: `--require ${world.path('sabotage.cjs')}` };
    const site = await world.site({});
    const { code, stderr } = await world.run(`crawl ${site.url} --workers 1 --no-index`, { env });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/broken install.*^weft: The worker process cannot start/ms),
    ]);
  });

  test("that was frozen past its lease commits nothing stale, and does not double a host's pace", async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site(tree(60, 60), { latency: 5 });
    const [frozen] = await startWorkers(world, 'f', 1);
    const coordinator = world.start(`coordinator ${site.url} --name f --delay 100ms`);
    await afterMore([site], 6);
    frozen.kill('SIGSTOP');
    world.start('worker f');
    await until(async () => !(await enrolled(client, 'f')).some(({ pid }) => pid === frozen.pid));
    await afterMore([site], 5);
    frozen.kill('SIGCONT');
    expect((await coordinator.ended).code).toBe(0);
    expect((await frozen.ended).stderr).toContain('taken for dead');
    await expectWhole(world, 'f', urlsOf([site], treePaths(60)));
    expect(site.mostOpen).toBe(1);
    expect(Math.min(...site.gaps())).toBeGreaterThanOrEqual(100);
  });

  test('that a page kills every time fails that page alone', async ({ world }) => {
    const kill = () => void process.kill(workerOf(run), 'SIGKILL');
    const site = await world.site({ ...tree(30, 30), '/7': kill });
    const bystander = await world.site(tree(12, 12), { latency: 400 });
    const run = world.start(`crawl ${site.url} ${bystander.url} --name p --delay 0 --workers 1 --no-index`);
    expect((await run.ended).code, run.stderr).toBe(0);
    const pages = await expectWhole(world, 'p', [
      ...urlsOf([site], treePaths(30)),
      ...urlsOf([bystander], treePaths(12)),
    ]);
    expect(pages.filter(({ reason }) => reason)).toMatchObject([{ url: `${site.origin}/7`, reason: 'kills-worker' }]);
    expect(site.count('/7')).toBe(6);
  });

  test('that is killed again and again keeps all its hosts going at once', async ({ world }) => {
    const HOSTS = 12;
    let waiting = [];
    let kills = 0;
    // No request is answered until every host has one open.
    const route = ({ response }) => {
      if (waiting.push(response) < HOSTS) return;
      if (++kills <= 3) process.kill(workerOf(run), 'SIGKILL');
      else for (const each of waiting) each.end('done');
      waiting = [];
    };
    const sites = await Promise.all(Array.from({ length: HOSTS }, () => world.site({ '/': route })));
    const run = world.start(`crawl ${sites.map(({ url }) => url).join(' ')} --name k --delay 0 --workers 1 --no-index`);
    expect((await run.ended).code, run.stderr).toBe(0);
    expect(sites.map((site) => site.count('/'))).toEqual(sites.map(() => 4));
  });

  test.for([
    ['as it loads', 'process.exit(1); export function extract() {}', "exit code 1) as it loads the crawl's plug-ins"],
    ['without an error', 'process.exit(0); export function extract() {}', 'exit code 0)'],
  ])('whose plug-in exits %s ends the crawl with the cause', async ([, code, cause], { world }) => {
    const site = await world.site(tree(3));
    world.write('exits.mjs', code);
    const run = await world.run(`crawl ${site.url} --workers 1 --no-index --plugins ./exits.mjs`);
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(cause)]);
    world.write('exits.mjs', 'export function extract() {}');
    expect(await world.crawl(`${site.url} --plugins ./exits.mjs`)).toMatchObject({ fetched: 3, failed: 0 });
  });
});
