import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Revisits } from '../../../libs/frontier/index.ts';
import { fingerprint } from '../../../libs/model/index.ts';
import { Versions } from '../../../libs/recrawl/index.ts';
import { Schedule } from '../../../libs/recrawl/schedule/index.ts';
import { MAX_QUEUED_PER_HOST } from '../../../libs/recrawl/schedule/tickets.ts';
import { entry, withFrontiers } from '../../support/frontier.ts';
import { storedCrawl, storePages } from '../../support/stored.ts';
import { until } from '../../support/until.ts';

const startCrawl = withFrontiers();

const SECOND = 1000;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const START = Date.parse('2026-01-02T00:00:00Z');
const NO_HISTORY = { changes: 0, changedMs: 0, unchangedMs: 0 };

const urlOf = (path) => new URL(path, 'http://a.test/').href;
const page = (path, at = START, rest = {}) => ({
  url: urlOf(path),
  body: 'text',
  fetchedAt: new Date(at).toISOString(),
  ...rest,
});
const visit = (path, at, state = {}) =>
  page(path, at, {
    kind: 'visit',
    visited: { at, found: 'unchanged', confirmedAt: at, history: NO_HISTORY, ...state },
  });
const pagesOf = (count, origin = '') => Array.from({ length: count }, (_, at) => page(`${origin}/${at}`));

/** A schedule over a stored crawl, on a clock that the test moves. */
async function scheduleOf(pages, policy = {}) {
  const folder = await storedCrawl(pages);
  const schedule = new Schedule(folder);
  const versions = new Versions(folder);
  onTestFinished(() => [schedule, versions].forEach((each) => void each.close()));
  const termsOf = (changes = {}, isWanted = () => true) => ({
    policy: { recrawl: DAY, recrawlMin: HOUR, recrawlMax: 30 * DAY, recrawlBudget: null, ...policy, ...changes },
    stamp: JSON.stringify(changes) + isWanted,
    openShare: 1,
    isWanted,
  });
  let taken = 0;
  async function store(more = [], terms = termsOf()) {
    if (more.length > 0) await storePages(folder, more);
    await schedule.follow(async () => []);
    while (await schedule.plan(terms));
  }
  async function take(now) {
    const due = await schedule.takeDue(termsOf(), now, taken);
    taken = due.at(-1)?.ticket ?? taken;
    return due;
  }
  const waitOf = (path) => {
    const next = versions.nextVisitOf(fingerprint(urlOf(path)));
    return next && Date.parse(next.dueAt) - Date.parse(next.visitedAt);
  };
  await store();
  return { folder, schedule, versions, termsOf, store, take, waitOf };
}

test('after a long stop, what is overdue goes out at little more than the pace of a round', async () => {
  const { take } = await scheduleOf(pagesOf(100), { recrawl: 100 * SECOND, recrawlMin: SECOND });
  for (let second = 0; second < 100; second += 5) expect(await take(START + second * SECOND)).toEqual([]);
  const counts = [];
  for (let second = 0; second <= 20; second += 4) counts.push((await take(START + DAY + second * SECOND)).length);
  expect(counts).toEqual([1, 5, 5, 5, 5, 5]);
});

test('a crawl that runs on makes each round on time, and a slow host leaves room for the others', async () => {
  const pages = [...pagesOf(MAX_QUEUED_PER_HOST + 50), ...pagesOf(3, 'http://b.test')];
  const { take, schedule, termsOf } = await scheduleOf(pages, { recrawl: 10 * SECOND, recrawlMin: SECOND });
  await take(START);
  expect(await take(START + 10 * SECOND - 1)).toEqual([]);
  const due = [...(await take(START + 10 * SECOND)), ...(await take(START + 11 * SECOND))];
  expect(due).toHaveLength(MAX_QUEUED_PER_HOST + 3);
  expect(schedule.summary(termsOf(), START + 11 * SECOND)).toMatchObject({ scheduled: 253, overdue: 253 });
});

test('what was not sent is given again, and what the frontier lost goes back on the schedule', async () => {
  const { schedule, termsOf, waitOf } = await scheduleOf([page('/a')]);
  const [due] = await schedule.takeDue(termsOf(), START + DAY, 40);
  expect(due).toMatchObject({ ticket: 41, entry: { url: urlOf('/a'), revisit: { version: { status: 200 } } } });
  expect(await schedule.takeDue(termsOf(), START + DAY, 40)).toEqual([due]);
  expect(await schedule.takeDue(termsOf(), START + 9 * DAY, 41)).toEqual([]);
  await schedule.takeBackLost(START + 9 * DAY, 41);
  await schedule.plan(termsOf());
  expect(waitOf('/a')).toBe(DAY);
});

test('each kind of URL waits as long as it should, and other options plan all anew', async () => {
  const { store, waitOf, termsOf } = await scheduleOf([
    ...['/same', '/doubted', '/down', '/fatal'].map((path) => page(path)),
    page('/gone', START, { status: 404 }),
    page('/sitemap.xml', START, { kind: 'sitemap' }),
    page('/elsewhere', START, { external: true }),
    { url: urlOf('/forbidden'), reason: 'robots' },
  ]);
  await store([
    visit('/doubted', START + DAY, { found: 'unconfirmed', misses: 1 }),
    visit('/down', START + DAY, { found: 'trouble', misses: 3 }),
    visit('/fatal', START + DAY, { found: 'trouble', isFatal: true }),
    visit('/gone', START + 40 * DAY),
  ]);
  expect(['/same', '/doubted', '/down', '/gone', '/sitemap.xml'].map(waitOf)).toEqual([
    DAY,
    HOUR,
    4 * HOUR,
    10 * DAY,
    DAY / 10,
  ]);
  expect(['/fatal', '/elsewhere', '/forbidden'].map(waitOf)).toEqual([undefined, undefined, undefined]);
  await store(
    [],
    termsOf({ recrawl: 2 * DAY }, ({ url }) => !url.endsWith('/down')),
  );
  expect(['/same', '/down'].map(waitOf)).toEqual([2 * DAY, undefined]);
});

test('a date in a sitemap or feed brings a visit forward, and less so each time that it was false', async () => {
  const { store, waitOf } = await scheduleOf(['/a', '/b', '/c', '/d'].map((path) => page(path)));
  const listed = (path, at) => `<url><loc>${urlOf(path)}</loc><lastmod>${new Date(at).toISOString()}</lastmod></url>`;
  const sitemap = (at) =>
    page('/sitemap.xml', at, {
      kind: 'sitemap',
      body: `<urlset>${listed('/a', at - 5 * SECOND)}${listed('/b', START - DAY)}${listed('/d', at + 99 * DAY)}</urlset>`,
    });
  const item = `<item><pubDate>${new Date(START + SECOND).toUTCString()}</pubDate><link>${urlOf('/c')}</link></item>`;
  const feed = page('/feed', START + HOUR, {
    type: 'application/rss+xml',
    body: `<rss><channel>${item}</channel></rss>`,
  });
  await store([sitemap(START + HOUR), feed]);
  expect(['/a', '/b', '/c', '/d'].map(waitOf)).toEqual([HOUR, DAY, HOUR, DAY]);
  await store([visit('/a', START + 2 * HOUR), visit('/c', START + 2 * HOUR)]);
  expect(['/a', '/c'].map(waitOf)).toEqual([DAY, DAY]);
  await store([sitemap(START + 3 * HOUR)]);
  expect(waitOf('/a')).toBe(2 * HOUR);
});

test('only committed changes are listed, each once, and a lost file is built again with all that was learned', async () => {
  const { folder, store, versions, schedule, take } = await scheduleOf([page('/a'), page('/b')]);
  const edited = (path, at, hash) => ({
    ...visit(path, at, { found: 'changed', hash }),
    kind: 'page',
    change: 'changed',
  });
  const listed = () => versions.changes({ limit: 10 }).map(({ url, after }) => `${url.at(-1)} ${after.visited.hash}`);
  await store([edited('/a', START + HOUR, 'one')]);
  await store([edited('/a', START + 2 * HOUR, 'one')]);
  const [{ after, cursor }] = versions.changes({ limit: 1 });
  await storePages(folder, [edited('/b', START + 3 * HOUR, 'two')]);
  await schedule.follow(async () => [`lease-${after.leasedAt + 2}`]);
  expect(listed()).toEqual(['a one']);
  const history = { changes: 3, changedMs: 5, unchangedMs: 7 };
  await store([visit('/a', START + 4 * HOUR, { history })]);
  expect(listed()).toEqual(['a one', 'b two']);

  for (const suffix of ['', '-wal', '-shm']) rmSync(folder.pathOf(`recrawl.sqlite${suffix}`));
  await store();
  expect(listed()).toEqual(['a one', 'b two']);
  expect(versions.changes({ after: cursor, limit: 10 })).toHaveLength(2);
  const due = [...(await take(START + 2 * DAY)), ...(await take(START + 4 * DAY))];
  expect(due.at(-1).entry.revisit.state.history).toEqual(history);
});

test.for([1, 3])(
  'with %i partitions, the frontier takes each ticket once, and none after a gap',
  async (partitionCount) => {
    const { crawl, folder, counts } = await startCrawl({ options: { recrawl: '1d' }, partitionCount });
    const revisits = new Revisits(crawl.partitions, folder);
    const urls = ['a', 'b', 'c', 'd'].map((host, at) => ({ ticket: at + 1, entry: entry(`http://${host}.test/`) }));
    await revisits.queue(urls.slice(0, 2), 0, 0);
    await revisits.queue(urls.slice(3), 3, 0);
    expect([await revisits.lastTicket(), (await counts()).queued]).toEqual([2, 2]);
    await revisits.queue(urls, 0, 0);
    expect([await revisits.lastTicket(), (await counts()).queued]).toEqual([4, 4]);
  },
);

test.for([1, 3])(
  'with %i partitions, a crawl at its page limit goes on, and its leases say so',
  async (partitionCount) => {
    const entries = ['a', 'b'].map((host) => entry(`http://${host}.test/`));
    const running = await startCrawl({ entries, options: { recrawl: '1d', maxPages: 1 }, partitionCount });
    const leaseOfAny = async () => {
      await running.beat();
      expect((await running.frontier.sweep('w', false)).state).toBe('running');
      for (const host of ['a.test', 'b.test']) {
        const wakeUp = await running.wakeUpOf(host);
        const lease = wakeUp.generation > 0 && (await running.leaseBy(wakeUp));
        if (lease.entries) return lease;
      }
      return undefined;
    };
    const first = await until(leaseOfAny);
    await running.commit(first, { counts: { fetched: 1 } });
    expect([first.isFull, (await until(leaseOfAny)).isFull]).toEqual([undefined, true]);
  },
);
