import { readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { settingsOf } from '../../../libs/config/index.ts';
import {
  changeExcludes,
  changeOptions,
  explain,
  readStatus,
  retryFailures,
  summariseQueue,
  termsOf,
} from '../../../libs/control/index.ts';
import { Waiting, withinBudgets } from '../../../libs/frontier/index.ts';
import { whileHeld } from '../../../libs/frontier/spill/hold.ts';
import { Spill } from '../../../libs/frontier/spill/spill.ts';
import { bandRule } from '../../../libs/scope/index.ts';
import { readRecords } from '../../../libs/storage/index.ts';
import { entry, linksTo, nothing, ROOT, withFrontiers } from '../../support/frontier.ts';
import { makeFull } from '../../support/redis.ts';

const startCrawl = withFrontiers();

const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const pages = (length, prefix = 'page', rest = {}) =>
  many(length, (at) => entry(`${prefix}/${at}`, { anchor: '链接', ...rest }));
const urlsOf = (entries) => entries.map(({ url }) => url);
const pace = { ...nothing.pace, batch: 100 };

async function crawlWith(options) {
  const running = await startCrawl({ options });
  const { client, crawl, folder, keys } = running;
  const scripts = crawl.partitions.home;
  const spill = new Spill(scripts, folder);
  async function lease(host = 'a.test', lane = undefined) {
    await running.beat();
    const wakeUp = { host, slot: 0, generation: 0, lane };
    // A turn that is alone needs no wake-up.
    const leased = await running.leaseBy(wakeUp, { isAlone: true });
    return leased === 'spilled' && (await spill.load(wakeUp)) ? lease(host, lane) : leased;
  }
  const commit = (leased, result = {}) => running.commit(leased, { pace, ...result });
  async function tend() {
    const settings = settingsOf((await crawl.inspection.snapshot()).options);
    await client.hdel(keys.spill, 'restsUntil');
    await spill.tend(() => bandRule(settings));
  }
  return {
    ...running,
    scripts,
    spill,
    lease,
    commit,
    tend,
    files: async () => (await folder.list('spill')).map(({ file }) => folder.pathOf(file)),
    async add(entries) {
      await crawl.steering.seed(linksTo(entries));
      await tend();
    },
    async drain(host = 'a.test', lane = undefined, resultOf = () => ({})) {
      const taken = [];
      for (let leased = await lease(host, lane); leased.entries; leased = await lease(host, lane)) {
        taken.push(...leased.entries);
        await commit(leased, resultOf(leased));
      }
      return taken;
    },
  };
}

test('a queue that fits stays as it is, in the format that earlier releases read', async () => {
  const { client, add, keys, folder } = await crawlWith({});
  await add(pages(2000));
  expect(await client.llen(`${keys.queue}a.test`)).toBe(2000);
  expect(await client.hget(keys.crawl, 'format')).toBe('1');
  expect(await client.exists(keys.spill)).toBe(0);
  expect(readdirSync(folder.path)).not.toContain('spill');
});

test('each band and lane comes back whole and in order, and the files go once they are spent', async () => {
  const { client, crawl, folder, frontier, keys, add, tend, drain, lease, commit, counts, files } = await crawlWith({
    queueMemory: '10kB',
  });
  const kinds = {
    preferred: pages(300, 'first', { band: 'preferred' }),
    normal: pages(2600),
    deferred: pages(300, 'last', { band: 'deferred' }),
    rendered: pages(300, 'app', { needsBrowser: true }),
  };
  for (const entries of [kinds.deferred, kinds.normal.slice(0, 2400), kinds.rendered, kinds.preferred]) {
    await add(entries);
  }
  await add(kinds.normal.slice(2400));

  const status = await readStatus(crawl);
  expect(status).toMatchObject({ queued: 3500, waitingForBrowser: 300, hosts: [{ queued: 3500 }] });
  expect((status.queued - status.spilled) * 50).toBeLessThan(10_000);
  expect(await crawl.inspection.host('a.test')).toMatchObject({ retrying: 0 });
  expect(await client.hget(keys.crawl, 'format')).toBe('2');
  expect(await client.keys(`${keys.staged}*`)).toEqual([]);
  for (const line of await client.lrange(`${keys.queue}a.test`, 0, -1)) {
    expect(line).toMatch(/^http:\/\/a.test\/first\/\d+\t1\t/);
  }
  expect(await explain(crawl, folder, `${ROOT}page/2500`)).toMatchObject({ outcome: 'waiting', ahead: 2800 });
  expect(await explain(crawl, folder, `${ROOT}page/2600`)).toMatchObject({ outcome: 'never-met' });
  await expect(crawl.inspection.find(`${ROOT}page/2500`)).rejects.toThrow('spilled URLs to its folder');
  const { shapes, isEstimate } = await summariseQueue(crawl, { top: 1 }, folder);
  expect({ isEstimate, ...shapes[0] }).toMatchObject({ isEstimate: false, shape: '/page/{n}', count: 2600 });

  const leased = await lease();
  await commit(leased, { returned: leased.entries });
  expect(await drain()).toEqual([...kinds.preferred, ...kinds.normal, ...kinds.deferred]);
  expect((await frontier.sweep('w', false)).state).toBe('running');
  expect(await drain('a.test', 'render')).toEqual(kinds.rendered);
  expect(await counts()).toMatchObject({ queued: 0, spilled: 0, 'queued:render': 0 });
  expect((await frontier.sweep('w', false)).state).toBe('finished');

  await tend();
  const spent = await client.zrange(keys.spent, 0, '-1');
  expect(await files()).toHaveLength(spent.length);
  await client.zadd(keys.spent, ...spent.flatMap((file) => [0, file]));
  await tend();
  expect(await files()).toEqual([]);
  expect(await client.exists(keys.spent, keys.spillFiles)).toBe(0);
});

test('every script may be sent twice', async () => {
  const { crawl, folder, scripts, add, drain, counts } = await crawlWith({ queueMemory: '10kB' });
  const run = scripts.run.bind(scripts);
  scripts.run = async (script, args) => {
    if (script.endsWith('spill')) await run(script, args);
    return run(script, args);
  };
  const entries = pages(1500);
  await add(entries);
  await changeExcludes(crawl, folder, { add: ['*7'] });
  expect(await drain()).toEqual(entries.filter(({ url }) => !url.endsWith('7')));
  expect(await counts()).toMatchObject({ queued: 0, spilled: 0, skipped: 150 });
});

test('no queue is spilled while anyone holds them', async () => {
  const { scripts, add, tend, counts } = await crawlWith({ queueMemory: '10kB' });
  await whileHeld(scripts, 'queues', async () => {
    await whileHeld(scripts, 'queues', () => add(pages(500)));
    await tend();
    expect((await counts()).spilled).toBeUndefined();
  });
  await tend();
  expect((await counts()).spilled).toBeGreaterThan(400);
});

test('URLs stay in Redis until their file is durable, and another process finishes the writing', async () => {
  const { client, crawl, folder, scripts, keys, spill, drain, lease, commit, files } = await crawlWith({
    queueMemory: '10kB',
  });
  const entries = pages(1000);
  await crawl.steering.seed(linksTo(entries));
  writeFileSync(folder.pathOf('spill'), 'in the way');
  await expect(spill.relieve()).rejects.toThrow(/Cannot spill waiting URLs to .*spill.*They stay in Redis/);
  const taken = [];
  while (taken.length < 300) {
    const leased = await lease();
    taken.push(...leased.entries);
    await commit(leased);
  }

  rmSync(folder.pathOf('spill'));
  await client.hset(keys.spill, 'stagedAt', 0);
  await new Spill(scripts, folder).relieve();
  expect(await files()).toHaveLength(1);
  expect(await client.keys(`${keys.staged}*`)).toEqual([]);
  expect([...taken, ...(await drain())]).toEqual(entries);
});

test('a file that is missing or cut short is named, and its URLs wait for it', async () => {
  const { add, drain, spill, files, counts } = await crawlWith({ queueMemory: '10kB' });
  const entries = pages(500);
  await add(entries);
  const [file] = await files();
  const content = readFileSync(file);
  renameSync(file, `${file}.away`);
  const head = await drain();
  expect(spill.trouble).toContain(`${500 - head.length} spilled URLs from ${file} (ENOENT)`);
  renameSync(`${file}.away`, file);
  truncateSync(file, content.length - 5);
  expect(await drain()).toEqual([]);
  expect(spill.trouble).toContain('it is damaged');
  expect(await counts()).toMatchObject({ queued: 500 - head.length });
  writeFileSync(file, content);
  expect([...head, ...(await drain())]).toEqual(entries);
});

test('excludes and new bands reach what is spilled, and leave it there', async () => {
  const { crawl, folder, add, drain, counts } = await crawlWith({ queueMemory: '10kB' });
  const entries = many(2400, (at) => entry(`${['cal', 'page', 'old', 'news'][at % 4]}/${at}`));
  await add([...entries, ...pages(100, 'cal/app', { needsBrowser: true })]);
  expect(await changeExcludes(crawl, folder, { add: ['/cal/*'] })).toMatchObject({ dropped: 700 });
  await changeOptions(crawl, folder, { prefer: ['/news/*'], defer: ['/old/*'] });
  const { queued, spilled, ...rest } = await counts();
  expect({ queued, ...rest }).toMatchObject({ queued: 1800, skipped: 700, 'queued:render': 0 });
  expect(spilled).toBeGreaterThan(1700);
  let logged = 0;
  for await (const { reason } of readRecords(folder, { refusals: true })) if (reason === 'excluded') logged++;
  expect(logged).toBe(700);

  const under = (folderName) => urlsOf(entries).filter((url) => url.includes(folderName));
  expect(urlsOf(await drain())).toEqual([...under('/news/'), ...under('/page/'), ...under('/old/')]);
  expect(await counts()).toMatchObject({ queued: 0, spilled: 0 });
  expect(await changeExcludes(crawl, folder, { remove: ['/cal/*'] })).toMatchObject({ queued: 700 });
  expect((await counts()).spilled).toBeGreaterThan(500);
});

test('hosts beyond the allowance wait in the backlog, and those that have gone cold are forgotten', async () => {
  const { client, crawl, folder, scripts, keys, add, tend, drain, counts } = await crawlWith({ queueMemory: '20kB' });
  const hosts = many(1300, (at) => `h${at}.test`);
  const seeds = hosts.map((host, at) => entry(`http://${host}/${at % 13 === 0 ? 'out' : 'in'}`));
  // The first ones meet no limit yet, and are sent back.
  for (let from = 0; from < seeds.length; from += 325) await add(seeds.slice(from, from + 325));
  expect(await client.zcard(keys.hosts)).toBeLessThanOrEqual(150);
  expect((await counts()).backlog).toBe(1300 - (await client.zcard(keys.hosts)));
  expect(await explain(crawl, folder, seeds[1000].url)).toMatchObject({ outcome: 'waiting', until: null });
  expect((await summariseQueue(crawl, { top: 1 }, folder)).onOtherHosts).toBe((await counts()).backlog);
  const waiting = [];
  for await (const entries of new Waiting(scripts, folder).entries()) waiting.push(...urlsOf(entries));
  expect(waiting.sort()).toEqual(urlsOf(seeds).sort());
  expect(await changeExcludes(crawl, folder, { add: ['/out'] })).toMatchObject({ dropped: 100 });
  await changeOptions(crawl, folder, { defer: ['/in'] });

  const [resting] = await client.zrange(keys.hosts, 0, '0');
  const due = async () => (await client.zrange(keys.due, 0, '-1')).map((member) => member.split(' ')[0]);
  const taken = [];
  for (let ready = await due(); ready.length > 0; ready = await due()) {
    const resultOf = ({ host }) => ({ pace: { ...pace, restMs: host === resting ? 3_600_000 : 0 } });
    taken.push((await Promise.all(ready.map((host) => drain(host, undefined, resultOf)))).flat());
    await client.hset(keys.robots, ...ready.flatMap((host) => [`http://${host}:81`, '0 0 {}']));
    await tend();
  }
  expect(urlsOf(taken.flat()).sort()).toEqual(
    urlsOf(seeds)
      .filter((url) => url.endsWith('/in'))
      .sort(),
  );
  expect(taken.flat().filter(({ band }) => band !== 'deferred')).toEqual([]);
  expect(urlsOf(taken.at(-1))).toContain(seeds.at(-1).url);
  expect(await counts()).toMatchObject({ queued: 0, backlog: 0, spilled: 0 });
  expect((await client.keys(`${keys.host}*`)).length).toBeLessThanOrEqual(1001);
  expect(await client.hlen(keys.robots)).toBeLessThan(1050);
  expect(await client.hexists(keys.host + resting, 'clock:0')).toBe(1);
});

test('a feed under --max-pages-per-seed meets the backlog too, in its order', async () => {
  const { client, crawl, keys, tend, counts } = await crawlWith({ queueMemory: '1MB', maxPagesPerSeed: 5 });
  await client.hdel(keys.crawl, 'ready');
  await tend();
  const seeds = many(300, (at) => entry(`http://h${at}.test/`, { kind: 'seed', seed: `http://h${at}.test/` }));
  await crawl.steering.seed(withinBudgets(linksTo(seeds)));
  expect(await counts()).toMatchObject({ queued: 300, backlog: 50 });
  const backlog = await client.lrange(keys.backlog, 0, -1);
  expect(backlog.map((line) => line.split('\t')[1])).toEqual(urlsOf(seeds.slice(250)));
});

test('the scope of a huge seed list is kept as fingerprints', async () => {
  const { client, crawl, frontier, keys } = await crawlWith({});
  const named = many(50_000, (at) => `h${at}.test`);
  const marked = many(2000, (at) => `late${at}.test/docs`);
  for (const areas of [named, marked]) await crawl.steering.seed({ areas, admitted: [], refused: [] });
  expect(await client.scard(keys.scope)).toBe(50_001);
  expect(await client.object('ENCODING', `${keys.seen}0`)).toBe('intset');
  const outside = many(2000, (at) => `late${at}.test`);
  expect(await frontier.inScope(['h7.test', ...outside, ...marked])).toEqual(['h7.test', ...marked]);
});

test('spilled failures are listed, retried and promoted, each once', async () => {
  const { client, crawl, folder, keys, add, tend, drain, counts } = await crawlWith({ queueMemory: '10kB' });
  const entries = pages(900, 'page', { kind: 'check' });
  const reasonOf = ({ url }) => (url.endsWith('3') ? 'dns-error' : 'timeout');
  await add(entries);
  await drain('a.test', undefined, (leased) => ({
    failed: leased.entries.map((each) => ({ entry: each, reason: reasonOf(each), detail: 'a\tb\n', at: '' })),
    counts: { failed: leased.entries.length },
  }));
  await tend();
  expect(await client.hlen(keys.failed)).toBeLessThanOrEqual(100);
  const listed = async () => {
    const urls = [];
    for await (const batch of crawl.steering.failures(folder)) urls.push(...batch.map(({ entry }) => entry.url));
    return urls.sort();
  };
  expect(await listed()).toEqual(urlsOf(entries).sort());

  expect(await retryFailures(crawl, { reason: ['dns-error'], host: [] }, folder)).toBe(90);
  expect(await retryFailures(crawl, { reason: ['dns-error'], host: [] }, folder)).toBe(0);
  expect(await listed()).toEqual(urlsOf(entries.filter((each) => reasonOf(each) === 'timeout')).sort());
  const checked = entries
    .filter(({ url }) => url.endsWith('5'))
    .map((each) => ({ entry: each, record: { url: each.url, outcome: 'failed', reason: 'timeout' } }));
  expect(await crawl.steering.promote(checked, folder)).toHaveLength(90);
  expect(await retryFailures(crawl, { reason: [], host: [] }, folder)).toBe(720);
  expect(await listed()).toEqual([]);
  expect(await counts()).toMatchObject({ queued: 900, failed: 0 });
  expect(urlsOf(await drain()).sort()).toEqual(urlsOf(entries).sort());
});

test('a full Redis is relieved without --queue-memory, and leases again', async () => {
  const { client, crawl, lease, tend, counts } = await crawlWith({});
  await crawl.steering.seed(linksTo(pages(3000, 'long'.repeat(400))));
  await makeFull(client);
  onTestFinished(() => client.config('SET', 'maxmemory', 0));
  await expect(lease()).rejects.toThrow('out of memory');
  await crawl.steering.change({ terms: termsOf({ delay: 0 }) });
  await tend();
  expect((await counts()).spilled).toBeGreaterThan(2000);
  expect((await lease()).entries.length).toBeGreaterThan(0);
});
