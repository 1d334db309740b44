// What holds between partitions. Their keys are on one server here; test/long/redis-cluster.test.ts has a Cluster.
import slotOf from 'cluster-key-slot';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { termsOf } from '../../../libs/control/index.ts';
import { LoginStore, RobotsStore, TrapStore, withinBudgets } from '../../../libs/frontier/index.ts';
import { hurryRound } from '../../../libs/frontier/pass-on.ts';
import { partitionNumberOf, prefixesOf } from '../../../libs/frontier/placement.ts';
import { wantedQuotas } from '../../../libs/frontier/quotas.ts';
import { keyOf } from '../../../libs/model/index.ts';
import { entry, linksTo, withFrontiers } from '../../support/frontier.ts';

const startCrawl = withFrontiers();

/** A host of each partition, in order. */
const HOSTS = [0, 1, 2].map((partition) =>
  Array.from({ length: 50 }, (_, at) => `h${at}.test`).find((host) => partitionNumberOf(host, 3) === partition),
);
const [HOME, ONE, TWO] = HOSTS;
const at = (host, path = '', rest = {}) => entry(`http://${host}/${path}`, rest);
const pagesAt = (host, length, rest) => Array.from({ length }, (_, page) => at(host, page, rest));

async function crawlWith(entries, options = {}) {
  const running = await startCrawl({ entries, options, partitionCount: 3 });
  const { crawl, frontier, beat, wakeUpOf, leaseBy } = running;
  async function round() {
    await beat();
    await hurryRound(crawl.partitions);
    return frontier.sweep('w', false);
  }
  async function lease(host) {
    await round();
    return leaseBy(await wakeUpOf(host));
  }
  /** Takes turns at every host until the crawl ends. Returns the URLs that were leased. */
  async function runToEnd(resultOf) {
    const urls = [];
    for (let rounds = 0; (await round()).state === 'running'; rounds++) {
      expect(rounds).toBeLessThan(100);
      const leases = await Promise.all(HOSTS.map(async (host) => leaseBy(await wakeUpOf(host))));
      for (const leased of leases.filter(({ entries }) => entries)) {
        urls.push(...leased.entries.map(({ url }) => url));
        await running.commit(leased, { counts: { fetched: leased.entries.length }, ...resultOf?.(leased) });
      }
    }
    return urls;
  }
  return { ...running, round, lease, runToEnd };
}

test('partitions keep their places, and lie evenly round the slots', () => {
  expect(['site.example', 'a.test', '127.0.0.1'].map((site) => partitionNumberOf(site, 12))).toEqual([11, 2, 0]);
  expect(prefixesOf('docs', 3)).toEqual(['weft:{docs}', 'weft:{docs/12}', 'weft:{docs/50}']);
  for (const name of ['docs', 'c', '文档']) {
    const nodes = prefixesOf(name, 12).map((prefix) => Math.floor((3 * slotOf(prefix)) / 16_384));
    for (const node of [0, 1, 2]) expect([3, 4, 5]).toContain(nodes.filter((each) => each === node).length);
  }
});

test('links, refusals and areas reach their own partitions once, and a refetch follows its commit', async () => {
  const { crawl, frontier, lease, commit, counts, runToEnd } = await crawlWith([at(ONE), at(TWO)]);
  await commit(await lease(TWO));
  const refused = [at(TWO, 'no'), entry('mailto:a@a.test')].map((link) => ({
    ...link,
    key: keyOf(link),
    reason: 'excluded',
  }));
  const admitted = [at(HOME, 'x'), at(`www.${TWO}`, 'x'), at(TWO, '', { isRefetch: true })];
  const links = { areas: [`*.${TWO}`, `${HOME}/x`], admitted, refused };
  const leased = await lease(ONE);
  expect([await commit(leased, { links }), await commit(leased, { links })]).toEqual([true, false]);
  expect(await counts()).toMatchObject({ queued: 2, 'skipped:excluded': 2 });
  expect((await frontier.inScope([`*.${TWO}`, ONE, `${HOME}/x`])).sort()).toEqual(links.areas);
  expect(crawl.partitions.ofHost(`www.${TWO}`).partition).toBe(2);
  await commit(await lease(`www.${TWO}`), { links: linksTo([at(TWO, 'no')]) });
  expect((await runToEnd()).sort()).toEqual([at(HOME, 'x'), at(TWO), at(TWO, 'no')].map(({ url }) => url).sort());
  expect(await counts()).toMatchObject({ queued: 0, 'skipped:excluded': 1 });
});

test('a link that goes to a partition which the round has already read keeps the crawl open', async () => {
  const { crawl, lease, commit, round, runToEnd } = await crawlWith([at(TWO)]);
  const leased = await lease(TWO);
  const late = crawl.partitions.ofHost(TWO);
  late.run = async (...call) => {
    delete late.run;
    await commit(leased, { links: linksTo([at(ONE)]) });
    return late.run(...call);
  };
  expect((await round()).state).toBe('running');
  expect(await runToEnd()).toEqual([at(ONE).url]);
});

test('a retry between the second round and the end keeps the crawl open, and a later one reopens it', async () => {
  const { crawl, lease, commit, round, runToEnd } = await crawlWith([at(ONE)]);
  const failed = [{ entry: at(ONE), reason: 'timeout', detail: '', at: '' }];
  await commit(await lease(ONE), { failed });
  const { home } = crawl.partitions;
  home.runConfirmed = async (script, args) => {
    if (args.agreedAt) await crawl.steering.retry(() => true);
    return home.run(script, args);
  };
  expect((await round()).state).toBe('running');
  delete home.runConfirmed;
  expect(await runToEnd(() => ({ failed }))).toEqual([at(ONE).url]);
  expect(await crawl.steering.retry(() => true)).toBe(1);
  expect(await runToEnd()).toEqual([at(ONE).url]);
});

test('a change at home that was cut off reaches the other partitions with the next round', async () => {
  const { crawl, lease, round, leaseBy, wakeUpOf } = await crawlWith([at(ONE)]);
  await round();
  await crawl.partitions.home.run('steer', { state: 'paused', from: ['running'] });
  await round();
  expect(await leaseBy(await wakeUpOf(ONE))).toBe('parked');
  await crawl.steering.change({ state: 'running', from: ['paused'] });
  expect((await lease(ONE)).entries).toEqual([at(ONE)]);
});

test("a dead worker's leases are taken back everywhere before its files are mended, and it gets no more", async () => {
  const { client, crawl, keys, frontier, lease, commit, beat, leaseBy, wakeUpOf } = await crawlWith([at(ONE)]);
  const leased = await lease(ONE);
  expect(await beat([leased.token, 'w.9/2'])).toMatchObject({ lost: ['w.9/2'], unrenewed: [] });
  await client.zadd(keys.alive, 1, 'w');
  expect(await frontier.sweep('m', false)).toMatchObject({ dead: ['w'], void: [leased.token], leases: 0 });
  expect(await commit(leased)).toBe(false);
  expect(await leaseBy(await wakeUpOf(ONE))).toBe('expelled');
  await crawl.processes.settle([leased.token], ['w']);
  expect(await crawl.inspection.unsettledLeases()).toEqual([]);
});

test('--max-pages is exact over all partitions, also when it is raised', async () => {
  const entries = [...pagesAt(HOME, 3), ...pagesAt(ONE, 60), ...pagesAt(TWO, 30)];
  const { crawl, runToEnd } = await crawlWith(entries, { maxPages: 37 });
  expect(await runToEnd()).toHaveLength(37);
  await crawl.steering.change({ terms: termsOf({ maxPages: 91 }), state: 'running', from: ['finished'] });
  expect(await runToEnd()).toHaveLength(54);
  expect(await crawl.inspection.snapshot()).toMatchObject({ endedBy: 'max-pages', counts: { fetched: 91, queued: 2 } });
});

test('quotas add up to the limit and take no page that is in use, and an overtaken round changes none', async () => {
  const usage = fc.record({ fetched: fc.nat(50), active: fc.nat(5), quota: fc.nat(60), isDue: fc.boolean() });
  fc.assert(
    fc.property(fc.array(usage, { minLength: 2, maxLength: 6 }), fc.nat(400), (usages, maxPages) => {
      const quotas = wantedQuotas(usages, maxPages);
      fc.pre(quotas !== undefined);
      expect(quotas.reduce((sum, each) => sum + each)).toBe(maxPages);
      expect(usages.filter(({ fetched, active }, place) => quotas[place] < fetched + active)).toEqual([]);
    }),
  );
  const { home } = (await crawlWith([], { maxPages: 10 })).crawl.partitions;
  expect(await home.run('quota', { round: 2, revision: 1, lowerTo: 5 })).toEqual({ quota: 0 });
  expect(await home.run('quota', { round: 1, revision: 1, raiseTo: 5 })).toEqual({});
});

test("--max-pages-per-seed is exact where a seed's pages lie in other partitions, and holds for freed traps", async () => {
  const seed = at(ONE).url;
  const { crawl, runToEnd, counts } = await crawlWith([], { maxPagesPerSeed: 7 });
  await crawl.steering.seed(withinBudgets(linksTo([at(ONE, '', { seed, kind: 'seed' })])));
  const found = HOSTS.flatMap((host) => pagesAt(host, 4, { seed }));
  const isPage = (url) => !url.endsWith('/1');
  const resultOf = ({ entries }) => {
    const spent = { pages: entries.filter(({ url }) => isPage(url)).length, open: -entries.length };
    return { links: withinBudgets(linksTo(found), new Map([[seed, spent]])) };
  };
  const urls = await runToEnd(resultOf);
  expect(new Set(urls).size).toBe(urls.length);
  expect(urls.filter(isPage)).toHaveLength(7);
  expect((await counts())['skipped:seed-limit']).toBe(found.length + 1 - urls.length);

  await crawl.steering.change({ terms: termsOf({ maxPagesPerSeed: 8 }) });
  await new TrapStore(crawl.partitions).overrule(
    ['a', 'b'].map((path) => ({ entry: at(TWO, path, { seed }), group: 'g' })),
  );
  expect(await runToEnd(resultOf)).toEqual([at(TWO, 'a').url]);
});

test('hosts of different partitions share the seats at their address, and a seat is passed on', async () => {
  const { crawl, frontier, lease, commit, leaseBy, wakeUpOf } = await crawlWith([at(ONE), at(TWO)], {
    ipConcurrency: 1,
  });
  const [first, second] = [await lease(ONE), await lease(TWO)];
  expect([await frontier.seat(first, '192.0.2.1'), await frontier.seat(second, '192.0.2.1')]).toEqual([true, false]);
  await commit(second, { returned: second.entries });
  expect(await lease(TWO)).toBe('crowded');
  expect(await crawl.inspection.host(TWO)).toMatchObject({ crowdedAt: '192.0.2.1' });
  await commit(first);
  expect(await leaseBy(await wakeUpOf(TWO))).toMatchObject({ address: '192.0.2.1', entries: [at(TWO)] });
});

test('a claim on the login or on a robots.txt lasts as long as its lease, wherever that is', async () => {
  const { crawl, lease, commit } = await crawlWith([at(ONE), at(TWO)]);
  const [first, second] = [await lease(ONE), await lease(TWO)];
  const verdictsFor = async ({ token }) => [
    (await new LoginStore(crawl.partitions).ask(token, 0, true)).verdict,
    (await new RobotsStore(crawl.partitions).ask(token, `http://${HOME}`)).verdict,
  ];
  expect(await verdictsFor(first)).toEqual(['claimed', 'claimed']);
  expect(await verdictsFor(second)).toEqual(['wait', 'busy']);
  await commit(first);
  expect(await verdictsFor(second)).toEqual(['claimed', 'claimed']);
});
