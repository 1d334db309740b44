import { expect, test } from 'vitest';
import { addSeeds, changeExcludes, changeOptions, summariseQueue } from '../../../libs/control/index.ts';
import { readRecords } from '../../../libs/storage/index.ts';
import { entry, linksTo, ROOT, withFrontiers } from '../../support/frontier.ts';

const startCrawl = withFrontiers();

const pathOf = ({ url }) => url.slice(ROOT.length);

async function crawlWith(entries) {
  const running = await startCrawl({ entries, options: { delay: 0 } });
  const { client, folder, keys } = running;
  async function lease() {
    await running.beat();
    await running.frontier.sweep('w', false);
    return running.leaseBy(await running.wakeUpOf());
  }
  const lines = () => client.lrange(`${keys.queue}a.test`, 0, -1);
  return {
    ...running,
    lease,
    lines,
    front: async () => (await lines()).map((line) => pathOf({ url: line.split('\t')[0] })),
    async skipped() {
      const records = [];
      for await (const record of readRecords(folder, { refusals: true })) records.push(record);
      return records;
    },
  };
}

test('bands are taken in order, through the one documented list, and cost its entries no byte', async () => {
  const [preferred, deferred] = [{ band: 'preferred' }, { band: 'deferred' }];
  const queued = [entry('d1', deferred), entry('d2', deferred), entry('p1', preferred)];
  const { client, crawl, keys, lease, commit, lines, front, counts } = await crawlWith(queued);
  expect(await lines()).toEqual([`${ROOT}p1\t1\t14:\t\t14:`]);
  expect(await crawl.inspection.find(`${ROOT}d2`)).toMatchObject({ ahead: 2 });
  expect(await crawl.inspection.host('a.test')).toMatchObject({ queued: 3, retrying: 0 });
  await commit(await lease());

  const second = await lease();
  expect(second.entries).toEqual(queued.slice(0, 2));
  const retry = { entry: second.entries[0], reason: 'timeout', waitMs: 0 };
  await commit(second, { returned: [second.entries[1]], deferred: [retry], links: linksTo([entry('n')]) });
  expect(await front()).toEqual(['n']);
  await commit(await lease());

  const lost = await lease();
  expect(lost.entries.map(pathOf)).toEqual(['d2', 'd1']);
  await client.zadd(keys.leases, 1, lost.token);
  const rest = [];
  do {
    const leased = await lease();
    rest.push(...leased.entries.map((each) => `${pathOf(each)} ${each.band}`));
    await commit(leased);
  } while ((await counts()).queued > 0);
  expect(rest).toEqual(['d2 deferred', 'd1 deferred']);
  expect(await client.keys(`${keys.band}*`)).toEqual([]);
});

test('an exclude drops what waits in any lane or for a retry, keeps the order, and can be taken back', async () => {
  const paths = Array.from({ length: 2400 }, (_, at) => (at % 3 === 0 ? `cal/${at}` : `page/${at}`));
  const entries = [...paths.map((path) => entry(path)), entry('cal/app', { needsBrowser: true })];
  const { crawl, folder, lease, commit, front, counts, skipped } = await crawlWith(entries);
  const leased = await lease();
  const [retried, ...returned] = leased.entries;
  await commit(leased, { returned, deferred: [{ entry: retried, reason: 'timeout', waitMs: 3_600_000 }] });

  expect(await changeExcludes(crawl, folder, { add: ['/cal/*'] })).toMatchObject({ dropped: 801 });
  expect(await front()).toEqual(paths.filter((path) => path.startsWith('page')));
  expect(await counts()).toMatchObject({ queued: 1600, 'queued:render': 0, skipped: 801 });
  const records = await skipped();
  expect(records.filter(({ reason, detail }) => reason === 'excluded' && detail === '/cal/*')).toHaveLength(801);

  await expect(changeExcludes(crawl, folder, { remove: ['/cal'] })).rejects.toThrow('It has: /cal/*');
  expect(await changeExcludes(crawl, folder, { remove: ['/cal/*'] })).toMatchObject({ queued: 801 });
  expect(await counts()).toMatchObject({ queued: 2401, skipped: 0 });
  expect(await skipped()).toEqual([]);

  await changeOptions(crawl, folder, { prefer: ['*0'] });
  expect((await front()).slice(0, 3)).toEqual(['page/10', 'page/20', 'page/40']);
  await changeOptions(crawl, folder, { maxDepth: 0 });
  expect(await counts()).toMatchObject({ queued: 0, 'skipped:max-depth': 2401 });
  expect((await skipped()).filter(({ reason }) => reason === 'max-depth')).toHaveLength(2401);
});

test('an exclude that is cut off between the log and Redis is completed by a resume, and counted once', async () => {
  const { crawl, folder, counts, skipped } = await crawlWith([entry('a'), entry('b')]);
  const run = crawl.partitions.home.run.bind(crawl.partitions.home);
  crawl.partitions.home.run = (script, args) =>
    script === 'sift' ? Promise.reject(new Error('cut')) : run(script, args);
  await expect(changeExcludes(crawl, folder, { add: ['/a'] })).rejects.toThrow('cut');
  crawl.partitions.home.run = run;
  expect(await crawl.inspection.snapshot()).toMatchObject({ isSeeding: true, counts: { queued: 2 } });
  await addSeeds(crawl, folder);
  expect(await counts()).toMatchObject({ queued: 1, skipped: 1 });
  expect((await skipped()).map(pathOf)).toEqual(['a']);
});

test('a long queue is summed up from a sample, and a shape comes with a pattern for it alone', async () => {
  const of = (length, path) => Array.from({ length }, (_, at) => entry(path(at)));
  const { crawl } = await crawlWith([
    ...of(16_000, (at) => `cal/${at}/1`),
    ...of(6000, (at) => `shop?sort=${at}&colour=red`),
    ...of(2000, (at) => `cal/${at}/1/event`),
  ]);
  const { shapes, ...rest } = await summariseQueue(crawl, { top: 2 });
  expect(rest).toMatchObject({ queued: 24_000, isEstimate: true, onOtherHosts: 0 });
  expect(shapes.map(({ shape }) => shape)).toEqual(['/cal/{n}/{n}', '/shop?colour&sort']);
  expect([...shapes.map(({ count }) => count), rest.inOtherShapes].map((n) => Math.round(n / 1000))).toEqual([
    16, 6, 2,
  ]);
  for (const shape of shapes) {
    expect((await summariseQueue(crawl, { match: shape.pattern, top: 0 })).shapes).toEqual([shape]);
  }
});
