// Crawls that releases stored, in test/fixtures. Never change one: add another, as test/compat/release.ts says.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { outcomesOf, QUESTIONS } from '../compat/questions.ts';
import { loadKeys } from '../compat/redis-dump.ts';
import { fixtureOf, releases } from '../compat/release.ts';
import { HALF_WAY_VARIABLES, JOURNAL_HOST, journal, PORT, serveHalfWay } from '../compat/sites.ts';
import { changesOf, moreVisits } from '../support/changing.ts';
import { links, plain, redirect, tree, treePaths } from '../support/site.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { jsonLines, root, test } from '../support/world.ts';

const stored = join(root, 'test/fixtures/stored');

/** The site as it is now. When the crawls were stored, /2 answered 500, and a worker was killed on /4. */
const routes = {
  ...tree(40, 3),
  '/robots.txt': plain('User-agent: *\nDisallow: /private'),
  '/': {
    headers: { 'set-cookie': 'visit=1' },
    body: links('/1', '/2', '/3', '/moved', '/private', 'mailto:a@site.example'),
  },
  '/moved': redirect('/3'),
};

test.for(readdirSync(stored))('%s exports, searches and resumes', async (name, { world }) => {
  cpSync(join(stored, name), world.path('crawls', name), { recursive: true });
  const before = await world.pages();
  const done = before.filter(({ outcome }) => outcome === 'fetched').map(({ url }) => new URL(url).pathname);
  expect(done).toEqual(expect.arrayContaining(['/', '/1', '/3', '/moved']));
  expect(await world.status()).toMatchObject({ state: 'stopped', fetched: done.length, failed: 1, skipped: 2 });
  expect(jsonLines((await world.ok(`search ${name} links --json`)).stdout)).not.toEqual([]);

  const site = await world.site(routes, { host: '127.7.250.1', port: 18_471 });
  await world.ok('retry');
  await world.ok('crawl --delay 0');
  expect(site.paths()).toEqual(treePaths(40).filter((path) => !done.includes(path)));
  expect(site.log.at(-1).headers.cookie).toBe('visit=1');
  await expectWhole(world, name, urlsOf([site], [...treePaths(40), '/moved']));
  expect(jsonLines((await world.ok('rank --top 0 --json')).stdout)).toHaveLength(40);
});

describe.for(releases())('what %s stored', (version) => {
  const read = (...parts) => readFileSync(fixtureOf(version, ...parts), 'utf8');
  const restore = (world, name) =>
    cpSync(fixtureOf(version, 'crawls', name), world.path('crawls', name), { recursive: true });

  /** A JSON record may have gained keys. CSV is the same to the byte. */
  async function expectSameAnswers(world, name) {
    for (const [file, command] of Object.entries(QUESTIONS[name])) {
      const { stdout } = await world.ok(command);
      const answer = read('answers', name, file);
      if (file.endsWith('.csv')) expect(stdout, command).toBe(answer);
      else expect(jsonLines(stdout), command).toMatchObject(jsonLines(answer));
    }
  }

  test.concurrent('a finished crawl gives the same answers', async ({ world }) => {
    restore(world, 'finished');
    await expectSameAnswers(world, 'finished');
  });

  test.concurrent('a crawl on a baseline gives the same answers, stays finished, is a baseline and can go on with --recrawl', async ({
    world,
  }) => {
    restore(world, 'finished');
    restore(world, 'refreshed');
    await expectSameAnswers(world, 'refreshed');

    const site = await world.site(journal(2), { host: JOURNAL_HOST, port: PORT });
    expect(await world.crawl('--name refreshed')).toMatchObject({ state: 'finished', endedBy: 'complete' });
    expect(site.log).toEqual([]);

    await world.crawl('--baseline refreshed --name third');
    expect(site.log.find(({ path }) => path === '/birds/heron').headers['if-none-match']).toBe('"heron"');
    const pages = await world.pages('third --text --include /birds/heron --include /birds/ibis');
    expect(outcomesOf(pages)).toMatchObject([
      { original: { crawl: 'finished' }, text: expect.stringContaining('The heron stands') },
      { original: { crawl: 'refreshed' }, text: expect.stringContaining('The ibis stands') },
    ]);

    // It shares this test's site, whose address is fixed.
    site.routes['/birds/egret'] = site.routes['/birds/stork'];
    const run = world.start('crawl --name refreshed --recrawl 200ms --retries 0 --workers 1');
    await moreVisits(site, ['/birds/heron', '/birds/egret', '/zh', '/notes.txt', '/moved'], 3);
    await world.ok('stop refreshed');
    await run.ended;
    expect(await changesOf(world, 'refreshed')).toEqual(['changed /birds/egret']);
    expect(site.log.findLast(({ path }) => path === '/birds/heron').headers['if-none-match']).toBe('"heron"');
  });

  test.concurrent.for(['private', 'shared'])(
    'a crawl that was stopped on a %s Redis gives the same answers, and resumes to the same end',
    async (name, { world }) => {
      restore(world, name);
      if (name === 'shared') await loadKeys((await world.redis()).client, read('shared-redis.jsonl'));
      await expectSameAnswers(world, name);

      const sites = await serveHalfWay(world, name, { isResumed: true });
      await world.ok(`crawl --name ${name} --workers 1`, { env: HALF_WAY_VARIABLES });
      const { requests, records } = JSON.parse(read('answers', name, 'resumed.json'));
      expect(Object.fromEntries(Object.entries(sites).map(([role, site]) => [role, site.paths()]))).toEqual(requests);
      expect(outcomesOf(await world.pages(`${name} --skipped`))).toMatchObject(records);
      const urls = records.filter(({ outcome }) => outcome !== 'skipped').map(({ url }) => url);
      await expectWhole(world, name, urls);
      const hits = jsonLines((await world.ok(`search ${name} curlew --json`)).stdout);
      expect(hits).toMatchObject([{ url: `${sites.paging.origin}/more?page=3` }]);
    },
  );
});
