import { expect, test } from 'vitest';
import { fingerprint } from '../../libs/model/index.ts';
import { CrawlFolder, findLines, readCompaction, takeDamage, useAwsVariables } from '../../libs/storage/index.ts';
import { changesOf, moreVisits, notice, withValidator } from '../support/changing.ts';
import { compactFolder, latestTexts, textOf, version, writeTurn } from '../support/rounds.ts';
import { serveS3 } from '../support/s3.ts';
import { crawlInStore } from '../support/stored.ts';
import { until } from '../support/until.ts';
import { test as worldTest } from '../support/world.ts';

test('a compaction that is cut off at any write leaves all as it was or as it will be', async () => {
  const { s3, folder } = await crawlInStore();
  const retention = { versions: 1 };
  await writeTurn(folder, [version('/a', 'a1'), version('/b', 'b1')]);
  await compactFolder(folder);
  await writeTurn(folder, [version('/a', 'a2'), version('/c', 'c1')]);
  const before = new Map(s3.objects);
  const fileCounts = new Set();
  let cutOff = 0;
  for (let allowed = 0; allowed === cutOff; allowed++) {
    s3.objects.clear();
    for (const [key, bytes] of before) s3.objects.set(key, bytes);
    let writes = 0;
    s3.onRequest = ({ method }) => method !== 'GET' && writes++ >= allowed && [403, 'AccessDenied'];
    await compactFolder(folder.reopen(), { retention }).catch(() => cutOff++);
    s3.onRequest = () => undefined;
    const reader = folder.reopen();
    expect([await latestTexts(reader), takeDamage(reader)]).toEqual([['/a a2', '/b b1', '/c c1'], undefined]);
    await compactFolder(folder.reopen(), { retention });
    expect(await latestTexts(folder.reopen())).toEqual(['/a a2', '/b b1', '/c c1']);
    fileCounts.add(s3.objects.size);
  }
  expect(cutOff).toBeGreaterThan(5);
  expect(fileCounts.size).toBe(1);
});

const sizeOfWarcs = async (folder) => (await folder.reopen().list('warc')).reduce((sum, { size }) => sum + size, 0);

/** A store takes twice as long, so it runs only with `--mode full`. */
const PLACES = import.meta.env.MODE === 'full' ? ['a folder', 'a store'] : ['a folder'];
const PATIENT = { timeout: 300_000 };

worldTest.for(PLACES)(
  'a continuous crawl in %s compacts itself through kills, and keeps what it is told to',
  PATIENT,
  async (place, { world }) => {
    await world.redis();
    const flags = [];
    if (place === 'a store') {
      const s3 = await serveS3();
      world.cleanups.push(s3.close);
      Object.assign(world.env, s3.env);
      useAwsVariables(s3.env);
      flags.push('--store s3://pages/p');
    }
    let edition = 0;
    const paths = Array.from({ length: 20 }, (_, n) => `/${n}`);
    let bodiesSent = 0;
    const counted = (route) => (request) => {
      if (!request.headers['if-none-match']) bodiesSent++;
      return route(request);
    };
    const site = await world.site({
      '/': () => notice('Welcome.', ...paths, '/news'),
      '/news': withValidator(() => edition),
      ...Object.fromEntries(paths.map((path) => [path, counted(withValidator(() => 0))])),
    });
    const command = [
      `coordinator ${site.url} --name w --recrawl 200ms --delay 0 --keep-versions 2 --no-index`,
      ...flags,
    ];
    const worker = world.start('worker w --workers 1');
    let coordinator = world.start(command.join(' '));
    await moreVisits(site, ['/news'], 2);
    const folder = await CrawlFolder.find(world.path('crawls'), 'w');
    const generation = async () => (await readCompaction(folder)).generation;

    for (edition = 1; ; edition++) {
      await moreVisits(site, ['/news'], 2);
      const before = await generation();
      // A compaction has begun, or was too quick to be seen.
      await until(async () => (await folder.has('.compacting')) || (await generation()) > before, PATIENT);
      coordinator.kill('SIGKILL');
      await coordinator.ended;
      coordinator = world.start(command.join(' '));
      const [pages] = await Promise.all([
        world.pages('--text'),
        until(async () => (await generation()) > before, PATIENT),
      ]);
      expect(pages.filter(({ text }) => text?.includes('harbour'))).toHaveLength(22);
      if (edition === 2) break;
    }
    // Records that have moved still give their validators.
    expect(bodiesSent).toBe(paths.length);
    await world.ok('stop w');
    await Promise.all([coordinator.ended, worker.ended]);

    const summary = JSON.parse((await world.ok('compact w --json')).stdout);
    expect(summary.bytesAfter).toBeLessThan(summary.bytesBefore);
    expect(await sizeOfWarcs(folder)).toBeLessThan(100_000);
    const versions = await findLines(folder.reopen(), fingerprint(`${site.origin}/news`));
    expect(await Promise.all(versions.map((line) => textOf(folder, line)))).toEqual(
      [1, 2].map((each) => expect.stringContaining(`Edition ${each}.`)),
    );
    expect(await changesOf(world, 'w')).toEqual(['changed /news', 'changed /news']);
    expect((await world.ok('export w --format warc')).stderr).not.toContain('damaged');
  },
);

worldTest.concurrent('a detached crawl outlives its baselines, and can be built on', async ({ world }) => {
  const site = await world.site({ '/': withValidator(() => 1, '/a'), '/a': withValidator(() => 1) });
  await world.crawl(`${site.url} --name one`);
  await world.crawl('--baseline one --name two');
  await world.crawl('--baseline two --name three', { env: { WEFT_NO_INDEX: 'false' } });
  expect((await world.run('delete one')).stderr).toContain('weft detach three; weft detach two');
  expect((await world.ok('detach three')).stdout).toContain(
    'Copied 2 pages into three, which no longer needs two, one.',
  );
  expect((await world.ok('delete two --yes')).stderr).toBe('');
  await world.ok('delete one --yes');
  expect(await world.ok('search three harbour')).toMatchObject({
    stdout: expect.stringContaining(site.url),
    stderr: '',
  });
  await world.crawl('--baseline three --name four');
  for (const name of ['three', 'four']) {
    const pages = await world.pages(`${name} --text`);
    expect(pages.map(({ text, original }) => [text.includes('Edition 1.'), original.crawl])).toEqual([
      [true, 'three'],
      [true, 'three'],
    ]);
  }
  expect(await world.crawl('--name three')).toMatchObject({ fetched: 2, endedBy: 'complete' });
});

worldTest.concurrent('why needs no Redis for a finished crawl, until that is changed', async ({ world }) => {
  const site = await world.site({ '/': () => notice('Welcome.') });
  await world.crawl(`${site.url} --name w`);
  const why = async (path) => {
    const socket = world.read('crawls/w/redis/socket');
    const { outcome } = JSON.parse((await world.ok(`why w ${site.origin}${path} --json`)).stdout);
    return `${outcome}${socket === world.read('crawls/w/redis/socket') ? '' : ', from Redis'}`;
  };
  await world.status('w');
  expect([await why('/'), await why('/new')]).toEqual(['fetched', 'never-met']);
  await world.ok(`add w ${site.origin}/new`);
  expect(await why('/new')).toBe('waiting, from Redis');
});
