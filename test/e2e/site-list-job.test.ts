// SITES=2000 runs the first test at full size.
import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { key } from '../support/cluster.ts';
import { nameServer } from '../support/dns.ts';
import { httpProxy, socksProxy } from '../support/proxy.ts';
import { links, plain, redirect, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const SITES = Number(process.env.SITES ?? 50);
const PAGES = process.env.SITES ? 50 : 10;
const numbers = (count) => Array.from({ length: count }, (_, at) => at);
const isPage = ({ status, contentType }) => status === 200 && contentType === 'text/html';

describe.concurrent('a list of sites', () => {
  test('gives each live one exactly its pages, and accounts for every row', { timeout: 900_000 }, async ({
    world,
    onTestFinished,
  }) => {
    const odd = ['no-name', 'closed', 'slow-dns', 'www-only', 'moved'];
    const kindOf = (at) => (at % 10 === 9 ? odd[Math.floor(at / 10) % odd.length] : 'live');
    const nameOf = (at) => `${kindOf(at)}.n${at % SITES}.test`;
    // Port 8443 means HTTPS first, which these servers do not speak.
    const route = ({ path, headers: { host } }) => {
      const at = Number(/\.n(\d+)/.exec(host)[1]);
      if (host.startsWith('moved')) return redirect(`http://new.n${at}.test:8443/`, 301);
      if (path.endsWith('.pdf')) return { headers: { 'content-type': 'application/pdf' }, body: '%PDF' };
      if (path.startsWith('/lost')) return { status: 404 };
      const below = numbers(8).map((child) => `/${Number(path.slice(1)) * 8 + child + 1}`);
      return links(`/lost${path}`, `${path}.pdf`, `http://${nameOf(at + 1)}:8443/1`, ...below);
    };
    const addresses = numbers(Math.ceil(SITES / 25)).map((at) => `127.6.${process.pid % 250}.${at + 1}`);
    await Promise.all(addresses.map((host) => world.site({ '*': route }, { host, port: 8443 })));
    const dns = await nameServer(
      (name) => {
        const [, kind, at] = /^(.*)\.n(\d+)\.test$/.exec(name);
        const address = addresses[at % addresses.length];
        const known = { live: address, moved: address, new: address, 'www.www-only': address, closed: '127.6.251.1' };
        return kind === 'slow-dns' ? { 4: [address], delayMs: 1500 } : known[kind];
      },
      { onTestFinished },
    );
    const rows = numbers(SITES).map((at) => `${nameOf(at)}:8443`);
    world.write('sites.csv', `Company;Website\r\n${[...rows, 'none yet'].map((row) => `Firm;${row}\r\n`).join('')}`);
    const flags = `--name list --max-pages-per-seed ${PAGES} --dns ${dns.address} --allow-private 127.6.0.0/16`;
    const status = await world.crawl(`--seeds-file sites.csv ${flags}${process.env.SITES ? '' : ' --retries 0'}`);

    const fates = parse((await world.ok('export --format seeds')).stdout, { columns: true, bom: true });
    const fetched = (url) => ({ url, outcome: 'fetched', pages: String(PAGES) });
    const expected = (at) =>
      ({
        'no-name': { outcome: 'failed', reason: 'no-such-host', pages: '0' },
        closed: { outcome: 'failed', reason: 'connection-failed', pages: '0' },
        'www-only': fetched(`http://www.${rows[at]}/`),
        moved: fetched(`http://new.n${at}.test:8443/`),
      })[kindOf(at)] ?? fetched(`http://${rows[at]}/`);
    expect(fates).toMatchObject([
      ...rows.map((input, at) => ({ input, ...expected(at) })),
      { input: 'none yet', outcome: 'invalid' },
    ]);
    if (process.env.SITES) console.log({ fetched: status.fetched, seconds: status.elapsedMs / 1000 });
    else expect((await world.pages('--skipped')).length).toBe(status.fetched + status.failed + status.skipped);
  });

  test('prefers links to sitemaps, queues only what it can use, and goes on under a higher limit', async ({
    world,
  }) => {
    const { client } = await world.redis();
    let mostQueued = 0;
    const site = await world.site({
      '/robots.txt': () => plain(`Sitemap: ${site.origin}/map.txt`),
      '/map.txt': () =>
        plain(
          numbers(3000)
            .map((at) => `${site.origin}/listed/${at}\n`)
            .join(''),
        ),
      '/': links(...numbers(60).map((at) => `/lost/${at}`), ...numbers(9).map((at) => `/linked/${at}`)),
      '*': async ({ path }) => {
        mostQueued = Math.max(mostQueued, await client.hget(key('s', 'counts'), 'queued'));
        return path.startsWith('/lost') ? { status: 404 } : links();
      },
    });
    const folders = async () =>
      (await world.pages())
        .filter(isPage)
        .map(({ url }) => url.split('/')[3])
        .sort();
    await world.crawl(`${site.url} --name s --sitemaps on --host-concurrency 3 --max-pages-per-seed 6`);
    expect([await folders(), site.count('/map.txt')]).toEqual([['', ...Array(5).fill('linked')], 0]);
    await world.crawl('--name s --max-pages-per-seed 14');
    expect(await folders()).toEqual(['', ...Array(9).fill('linked'), ...Array(4).fill('listed')]);
    expect(mostQueued).toBeLessThan(14);
    expect(new Set(site.paths()).size).toBe(site.paths().length);
  });

  test('keeps to --ip-concurrency at an address that many sites share', async ({ world, onTestFinished }) => {
    const shared = await world.site(tree(6), { latency: 30 });
    const dns = await nameServer(() => shared.host, { onTestFinished });
    const seeds = numbers(12).map((at) => `http://n${at}.test:${shared.port}/`);
    expect(await world.crawl([...seeds, '--dns', dns.address, '--ip-concurrency', 3, '--workers', 2])).toMatchObject({
      fetched: 72,
    });
    expect(shared.mostOpen).toBe(3);
  });

  test('keeps each host to one proxy, and waits out a dead one without blaming the site', async ({
    world,
    onTestFinished,
  }) => {
    const proxies = [await httpProxy({ auth: 'me:s3cret', onTestFinished }), await socksProxy({ onTestFinished })];
    const sites = await Promise.all(numbers(8).map(() => world.site(tree(4))));
    for (const proxy of proxies) proxy.stop();
    const flags = proxies.flatMap(({ url }) => ['--proxy', url]);
    const crawl = world.crawl([...sites.map(({ url }) => url), ...flags, '--name', 'p', '--retries', 0]);
    await until(async () => (await world.status('p')).hosts.some(({ detail }) => detail.includes('proxy-failed')));
    expect(sites.flatMap(({ log }) => log)).toEqual([]);
    await Promise.all(proxies.map((proxy) => proxy.start()));
    expect(await crawl).toMatchObject({ fetched: 32, failed: 0 });
    for (const site of sites) {
      expect(site.paths()).toEqual(treePaths(4));
      expect(proxies.filter(({ requests }) => requests.some((line) => line.includes(`${site.host}:`)))).toHaveLength(1);
    }
    expect(world.read('crawls/p/crawl.yaml')).toContain('http://me:***@127.0.0.1');
  });
});
