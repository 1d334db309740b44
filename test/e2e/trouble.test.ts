import { describe, expect } from 'vitest';
import { links, plain, redirect, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const reasonsOf = (pages) => Object.fromEntries(pages.map(({ url, reason }) => [url, reason]));

describe.concurrent('hosts in trouble', () => {
  test('get the pause that they ask for, and at least a back-off that doubles', async ({ world }) => {
    const refuses = (times, reply) => world.site({ '/': ({ earlier }) => (earlier < times ? reply() : links()) });
    const inSeconds = await refuses(1, () => ({ status: 429, headers: { 'retry-after': '3' } }));
    const asDate = await refuses(1, () => ({
      status: 503,
      headers: { 'retry-after': new Date(Date.now() + 5000).toUTCString() },
    }));
    const tooShort = await refuses(2, () => ({ status: 429, headers: { 'retry-after': '0' } }));
    expect(await world.crawl([inSeconds.url, asDate.url, tooShort.url])).toMatchObject({ fetched: 3, failed: 0 });
    expect(inSeconds.gaps()[1]).toBeGreaterThanOrEqual(3000);
    expect(asDate.gaps()[1]).toBeGreaterThanOrEqual(4000);
    expect(tooShort.gaps()[1]).toBeGreaterThanOrEqual(2000);
    expect(tooShort.gaps()[2]).toBeGreaterThanOrEqual(4000);
  });

  test('are given up at once when they ask for a longer pause than --give-up', async ({ world }) => {
    const site = await world.site({
      '/': links('/a', '/b'),
      '*': { status: 429, headers: { 'retry-after': '86400' } },
    });
    expect(await world.crawl(site.url)).toMatchObject({ fetched: 1, reasons: { failed: { throttled: 2 } } });
    expect(site.paths()).toHaveLength(2);
    expect((await world.pages('--reason throttled'))[0].detail).toContain('Retry-After of 24 h');
  });

  test('can be blocked in the middle of their back-off', async ({ world }) => {
    const site = await world.site({ '/': links('/a', '/b'), '*': { status: 429, headers: { 'retry-after': '500' } } });
    const run = world.start(`crawl ${site.url} --name b --delay 0 --workers 1 --no-index`);
    await until(() => site.paths().length === 2);
    await until(async () => (await world.status()).hosts[0]?.waitsFor === 'back-off');
    run.kill('SIGINT');
    await run.ended;
    expect(await world.crawl(`--name b --block ${site.host}`)).toMatchObject({ reasons: { skipped: { blocked: 2 } } });
    expect(site.paths()).toHaveLength(2);
  });

  test('are not blamed for an error of Redis, which is logged', async ({ world }) => {
    const { client } = await world.redis();
    const site = await world.site({ '/': links() });
    await client.set('weft:{r}:robots-claims', 'of the wrong type');
    await client.set('weft:{r}:index:wait', 'of the wrong type');
    const run = world.start(`crawl ${site.url} --name r --delay 0 --workers 1`);
    await until(() => /A call to Redis failed.*WRONGTYPE/.test(run.stderr));
    await client.del('weft:{r}:robots-claims');
    expect((await run.ended).code, run.stderr).toBe(0);
    expect(await world.status()).toMatchObject({ fetched: 1, failed: 0 });
    expect(run.stderr).toMatch(/The job queue met an error.*WRONGTYPE/);
  });

  test('have errors that come together counted as one incident, and are then left one slot', async ({ world }) => {
    const { client } = await world.redis();
    let [held, backOffs] = [[], undefined];
    const site = await world.site({
      '/': links(...treePaths(41).slice(1)),
      '*': async () => {
        if (held.length >= 4) {
          backOffs ??= await client.hget(`weft:{busy}:host:${site.host}`, 'backOffs');
          return { body: links(), afterMs: 50 };
        }
        return new Promise((resolve) => {
          if (held.push(resolve) === 4) for (const each of held) each({ status: 503 });
        });
      },
    });
    expect(await world.crawl(`${site.url} --name busy --host-concurrency 4 --workers 2`)).toMatchObject({
      fetched: 41,
      failed: 0,
    });
    expect(backOffs).toBe('1');
    const [refused, probe, next] = [site.log.slice(2, 6), site.log[6], site.log[7]];
    expect(probe.at - Math.min(...refused.map(({ endedAt }) => endedAt))).toBeGreaterThanOrEqual(2000);
    expect(next.at).toBeGreaterThanOrEqual(probe.endedAt);
  });

  test('keep their queue through an outage', async ({ world }) => {
    const { client } = await world.redis();
    const down = await world.site(tree(40, 40), { latency: 20 });
    let isBroken = true;
    const broken = await world.site({
      '/': links(...treePaths(40)),
      '*': () => (isBroken ? { status: 502 } : links()),
    });
    const crawl = world.crawl(`${down.url} ${broken.url} --name outage --retries 2`);
    await until(() => down.log.length > 5);
    await down.close();
    const backOffs = (site) => client.hget(`weft:{outage}:host:${site.host}`, 'backOffs');
    await until(async () => (await backOffs(down)) >= 2 && (await backOffs(broken)) >= 2);
    const { hosts } = await world.status();
    expect(hosts).toMatchObject([{ waitsFor: 'back-off' }, { waitsFor: 'back-off' }]);
    expect(broken.log.length).toBeLessThan(20);
    isBroken = false;
    await down.reopen();
    expect(await crawl).toMatchObject({ fetched: 80, failed: 0 });
  });

  test('are given up when they stay dead, and can be retried after the end', async ({ world }) => {
    let refuses = true;
    const refusing = await world.site({
      '/': links(...treePaths(30)),
      '*': () => (refuses ? { status: 429 } : links()),
    });
    const noRobots = await world.site({ '/robots.txt': () => ({ status: refuses ? 500 : 404 }), '/': links() });
    const dead = await world.site({ '/': links() });
    await dead.close();
    const status = await world.crawl(
      `${refusing.url} ${noRobots.url} ${dead.url} --name dead --give-up 2s --retries 1`,
    );
    expect(status.reasons.failed).toEqual({ throttled: 29, 'robots-unreachable': 1, 'connection-failed': 1 });
    expect(refusing.paths()).toHaveLength(3);

    refuses = false;
    await dead.reopen();
    expect((await world.ok(`retry --host ${dead.host} --json`)).stdout).toBe('{"queued":1}\n');
    expect((await world.ok('retry --reason throttled')).stdout).toMatch(
      /^Queued 29 failed URLs again\. Nothing runs it now/,
    );
    expect(await world.crawl('--name dead')).toMatchObject({
      fetched: 31,
      failed: 1,
      reasons: { failed: { 'robots-unreachable': 1 } },
    });
    const pages = await world.pages();
    expect([pages.length, pages.filter(({ reason }) => reason).length]).toEqual([32, 1]);
  });

  test('do not hold up a host whose other port is closed', async ({ world }) => {
    const site = await world.site({});
    const closed = await world.site({}, { host: site.host });
    await closed.close();
    site.routes = { '/': links(closed.url, '/a'), '/a': links() };
    expect(await world.crawl(`${site.url} --retries 1`)).toMatchObject({ fetched: 2, failed: 1 });
  });
});

describe.concurrent('the address guard', () => {
  test('opens only the hosts of seeds, for links, redirects, sitemaps and robots.txt alike', async ({ world }) => {
    const inner = await world.site({ '*': links() }, { host: '127.0.0.1' });
    const spellings = [`127.0.0.1:${inner.port}`, `localhost:${inner.port}`, `[::ffff:127.0.0.1]:${inner.port}`];
    const site = await world.site({
      '/robots.txt': plain(`Sitemap: ${inner.origin}/sitemap.xml`),
      '/': links(...spellings.map((host) => `http://${host}/link`), '/go'),
      '/go': redirect(`${inner.origin}/redirected`),
    });
    const viaRobots = await world.site({ '/robots.txt': redirect(`${inner.origin}/robots.txt`), '/': links() });
    await world.crawl(`${site.url} ${viaRobots.url} --scope all --name guarded`);
    expect(inner.log).toEqual([]);
    const reasons = reasonsOf(await world.pages('--reason private-address'));
    expect(Object.keys(reasons).filter((url) => /link$|redirected$/.test(url))).toHaveLength(4);

    await world.crawl(`${site.url} --scope all --name allowed --allow-private 127.0.0.1/32 --ignore-robots 127.0.0.1`);
    expect(inner.paths()).toEqual(expect.arrayContaining(['/link', '/redirected', '/sitemap.xml']));
  });
});
