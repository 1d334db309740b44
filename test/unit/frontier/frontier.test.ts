import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crawlHandle } from '../../../libs/control/index.ts';
import { decodeEntry, decodeFailure, encodeEntry, encodeFailure } from '../../../libs/frontier/entry.ts';
import { CrawlGone, STRIKES } from '../../../libs/frontier/index.ts';
import { entryOf, fingerprint, loggedFieldsOf } from '../../../libs/model/index.ts';
import { NO_EVIDENCE } from '../../../libs/scope/traps/evidence.ts';
import { entry, linksTo as linksToEntries, nothing, withFrontiers } from '../../support/frontier.ts';

const startCrawl = withFrontiers();

const linksTo = (paths, refused = []) =>
  linksToEntries(
    paths.map((path) => (path.url ? path : entry(path))),
    refused,
  );
const { pace } = nothing;

/** A running crawl with these paths queued and woken. */
async function crawlWith(paths, options = {}) {
  const running = await startCrawl({ entries: linksTo(paths).admitted, options });
  await running.frontier.sweep('w', false);
  const wake = (slot) => running.wakeUpOf('a.test', slot);
  const lease = async (token, job) => running.leaseBy(job ?? (await wake()), { token });
  return { ...running.crawl, ...running, wake, lease };
}

test('a lease and a commit that are sent twice act once', async () => {
  const { frontier, wake, lease, counts } = await crawlWith(['1', '2']);
  const job = await wake();
  const first = await lease('w.1', job);
  expect(first.entries).toEqual([entry('1'), entry('2')]);
  expect(await lease('w.1', job)).toEqual(first);
  expect(await lease('w.2', job)).toBe('stale');
  const commit = { ...nothing, counts: { fetched: 1 }, returned: [entry('2')], links: linksTo(['1', '3']) };
  expect([await frontier.commit(first, commit), await frontier.commit(first, commit)]).toEqual([true, false]);
  expect(await counts()).toMatchObject({ fetched: 1, queued: 2, active: 0 });
  expect((await lease('w.3')).entries).toEqual([entry('2'), entry('3')]);
});

test('a lease that ran out cannot commit, and the crawl stays open until the folder lists it', async () => {
  const { client, frontier, keys, lease, counts, processes } = await crawlWith(['1']);
  const stale = await lease('w.1');
  await client.zadd(keys.leases, 1, 'w.1');
  expect(await frontier.sweep('w', false)).toMatchObject({ state: 'running', void: ['w.1'] });
  expect(await frontier.commit(stale, { ...nothing, counts: { fetched: 1 }, links: linksTo(['2']) })).toBe(false);
  expect(await counts()).toEqual({ queued: 1, active: 0 });
  await client.hdel(`${keys.host}a.test`, 'clock:0');
  const again = await lease('w.2');
  expect(again.entries).toEqual([{ ...entry('1'), strikes: 1 }]);
  await frontier.commit(again, nothing);
  expect((await frontier.sweep('w', false)).state).toBe('running');
  expect((await frontier.sweep('another', false)).void).toBeUndefined();
  await processes.settle(['w.1'], []);
  expect((await frontier.sweep('w', false)).state).toBe('finished');
});

test("a job that comes before the host's clock leases nothing, and a lost job is made up for", async () => {
  const { client, frontier, keys, lease, wake } = await crawlWith(['1'], { delay: '60s' });
  const lost = await wake();
  await client.del(keys.turnsWaiting);
  await client.zadd(keys.due, 1, 'a.test 0');
  await frontier.sweep('w', false);
  expect([await client.llen(keys.turnsWaiting), await lease('w.1', lost)]).toEqual([1, 'stale']);
  await frontier.commit(await lease('w.2'), {
    ...nothing,
    links: linksTo(['2']),
    pace: { ...pace, restMs: 60_000, gapMs: 60_000 },
  });
  expect(await lease('w.3')).toBe('early');
});

const prime = (path) => ({ ...entry(path), strikes: STRIKES.primeSuspect });

test('a suspect that its worker has no place for steps aside, and its host goes on', async () => {
  const { lease, wake, counts } = await crawlWith([prime('1'), prime('2'), '3'], { hostConcurrency: 2 });
  expect((await lease('w.1')).entries).toEqual([prime('1')]);
  expect((await lease('w.2', await wake(1))).entries).toEqual([entry('3')]);
  expect(await counts()).toMatchObject({ queued: 1, active: 2 });
});

test('a death with a prime suspect in hand strikes no other URL', async () => {
  const { frontier, lease, wake, processes, inspection } = await crawlWith([prime('1'), '2'], { hostConcurrency: 2 });
  await lease('w.1');
  await lease('w.2', await wake(1));
  await processes.expel(() => true, false);
  await frontier.sweep('w', false);
  const strikesOf = async (path) => (await inspection.find(entry(path).url)).entry.strikes;
  expect([await strikesOf('1'), await strikesOf('2')]).toEqual([STRIKES.alone, undefined]);
});

test('leased URLs are reserved against the page limit, and refunded when they were not fetched', async () => {
  const { frontier, lease, wake } = await crawlWith(['1', '2', '3', '4', '5', '6'], {
    maxPages: 3,
    hostConcurrency: 2,
  });
  const first = await lease('w.1');
  expect([first.entries.length, await lease('w.2', await wake(1))]).toEqual([3, 'parked']);
  await frontier.commit(first, { ...nothing, counts: { fetched: 2, skipped: 1 } });
  expect((await lease('w.3')).entries).toHaveLength(1);
});

test('the seen set finds every URL again after its shards have split, and stays in intsets', async () => {
  const paths = Array.from({ length: 30_000 }, (_, at) => String(at));
  const { client, keys, frontier, lease, counts } = await crawlWith(['0']);
  await frontier.commit(await lease('w.1'), { ...nothing, links: linksTo(paths) });
  await frontier.commit(await lease('w.2'), { ...nothing, links: linksTo(paths) });
  expect((await counts()).queued).toBe(30_000 - 1 - 16);
  const shards = await client.keys(`${keys.seen}*`);
  expect(shards).toHaveLength(Math.ceil(30_000 / 190));
  expect(new Set(await Promise.all(shards.map((shard) => client.object('ENCODING', shard))))).toEqual(
    new Set(['intset']),
  );
});

test('a refused URL is counted once, and no longer when a shorter path admits it', async () => {
  const { frontier, lease, counts } = await crawlWith(['1']);
  const refusal = (path, reason) => ({ key: fingerprint(entry(path).url), reason });
  const refused = [refusal('deep', 'max-depth'), refusal('deep', 'nofollow'), refusal('1', 'max-depth')];
  await frontier.commit(await lease('w.1'), { ...nothing, links: linksTo(['2'], refused) });
  expect(await counts()).toEqual({ queued: 1, active: 0, skipped: 1, 'skipped:max-depth': 1 });
  await frontier.commit(await lease('w.2'), { ...nothing, links: linksTo(['deep']) });
  expect(await counts()).toEqual({ queued: 1, active: 0, skipped: 0, 'skipped:max-depth': 0 });
});

test("no script runs against another crawl's state", async () => {
  const { client, name } = await crawlWith(['1']);
  const earlier = crawlHandle(client, { name, id: 'earlier' });
  await expect(earlier.steering.seed(linksTo(['2']))).rejects.toThrow(CrawlGone);
});

test('an entry is one line that Redis can parse, whatever its anchor', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\ud83d\t\n!'));
  fc.assert(
    fc.property(fc.webUrl(), fc.webUrl(), fc.webUrl(), text, fc.nat(3), (url, via, seed, anchor, strikes) => {
      const line = encodeEntry({ url, depth: 2, via, seed, anchor, strikes, attempts: 1 });
      const back = decodeEntry(line);
      expect(back).toMatchObject({ url, depth: 2, via, seed, attempts: 1 });
      expect([back.strikes ?? 0, line.includes('\n'), line.isWellFormed()]).toEqual([strikes, false, true]);
      expect(Buffer.byteLength(back.anchor ?? '')).toBeLessThanOrEqual(40);
    }),
    { seed: 1 },
  );
});

const carried = { kind: 'seed', isSchemeGuessed: true, chain: ['1'], paging: { match: '/a/*', parts: { id: '7' } } };
const transient = { prior: [{ crawl: 'a', id: 'b', file: 'c', offset: 1, length: 2 }], isRefetch: true, attempts: 2 };

test('an entry comes back whole from the queue, the failed set and the page log', () => {
  const whole = { ...entry('1'), anchor: 'next', ...carried, ...transient };
  expect(decodeEntry(encodeEntry(whole))).toEqual(whole);
  const failure = { reason: 'timeout', detail: '', at: '', entry: whole };
  expect(decodeFailure(encodeFailure(failure))).toEqual(failure);
  expect(entryOf(JSON.parse(JSON.stringify(loggedFieldsOf(whole))))).toEqual({
    ...entry('1'),
    anchor: 'next',
    ...carried,
  });
});

test('the rare fields keep the names that stored crawls have for them', () => {
  const line = 'http://a.test/\t0\t\t\t\t{"kind":"seed","bare":true,"again":true}';
  expect(decodeEntry(line)).toMatchObject({ isSchemeGuessed: true, isRefetch: true });
});

test('a URL that one turn skips as a trap is queued again if another has just revoked the verdict', async () => {
  const { frontier, wake, lease, counts } = await crawlWith(['1', '2'], { hostConcurrency: 2 });
  const [skipping, sampling] = [await lease('w.1'), await lease('w.2', await wake(1))];
  const before = { ...NO_EVIDENCE, repeats: 50, weight: 50 };
  const lessons = (after, held = []) => ({ marks: [], changes: [{ group: '/{n}', before, after, held }] });
  await frontier.commit(sampling, { ...nothing, traps: lessons({ ...NO_EVIDENCE, resets: 1, longestGap: 50 }) });
  const skip = { ...nothing, counts: { skipped: 1, 'skipped:trap': 1 } };
  await frontier.commit(skipping, { ...skip, traps: lessons({ ...before, passed: 1, skipped: 1 }, skipping.entries) });
  expect(await counts()).toMatchObject({ queued: 1, skipped: 0, 'skipped:trap': 0 });
  await frontier.sweep('w', false);
  const next = await lease('w.3');
  expect(next.entries).toEqual([{ ...entry('1'), standing: 'trusted' }]);
  expect(next.traps.get('/{n}')).toEqual({ ...NO_EVIDENCE, resets: 1, longestGap: 50 });
});
