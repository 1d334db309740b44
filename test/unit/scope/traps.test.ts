import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { resumeOptions } from '../../../libs/config/index.ts';
import { readHtml } from '../../../libs/content/index.ts';
import { compilePattern } from '../../../libs/scope/index.ts';
import { Examiner, SpotChecks, TrapLearner, TrapLedger, verdictOf } from '../../../libs/scope/traps/index.ts';
import * as sites from '../../support/trap-sites.ts';

const ORIGIN = 'http://site.example';
const MOST_REQUESTS = 5000;
const MAX_DEPTH = 100;

/** Crawls in memory, in turns of 16 URLs, as the frontier would with one slot. */
async function crawl(site) {
  const queue = [{ url: `${ORIGIN}/`, depth: 0, via: null, anchor: null, seed: `${ORIGIN}/`, kind: 'seed' }];
  const seen = new Set([queue[0].url]);
  const marks = new Set();
  const evidence = new Map();
  const held = new Map();
  const spotChecks = new SpotChecks();
  const fetched = [];
  while (queue.length > 0 && fetched.length < MOST_REQUESTS) {
    const examiner = new Examiner(async (asked) => asked.map((mark) => marks.has(mark)));
    const learner = new TrapLearner(new TrapLedger(new Map(evidence)), examiner, spotChecks, Date.now);
    const postponed = [];
    for (const entry of queue.splice(0, 16)) {
      const { action } = learner.decide(entry);
      if (action === 'postpone') postponed.push({ ...entry, standing: 'postponed' });
      if (action !== 'fetch') continue;
      const target = entry.url.slice(ORIGIN.length);
      const html = site(target);
      fetched.push(target);
      const { links, canonical } = readHtml(Buffer.from(html), {
        url: entry.url,
        contentType: 'text/html',
        agents: [],
      });
      const isInDoubt = await learner.observe(entry, { url: entry.url, canonical, links, text: () => html });
      for (const link of links) {
        const { url } = link;
        if (seen.has(url) || entry.depth >= MAX_DEPTH) continue;
        seen.add(url);
        const standing = isInDoubt?.(link) ? 'doubted' : undefined;
        queue.push({
          ...entry,
          url,
          depth: entry.depth + 1,
          via: entry.url,
          anchor: 'more',
          kind: undefined,
          standing,
        });
      }
    }
    queue.push(...postponed);
    for (const mark of examiner.marks) marks.add(mark);
    for (const { group, before, after, held: skipped } of learner.lessons().changes) {
      evidence.set(group, after);
      held.set(group, [...(held.get(group) ?? []), ...skipped]);
      const freed = after.resets > before.resets ? held.get(group).splice(0) : [];
      queue.push(...freed.map((entry) => ({ ...entry, standing: 'trusted' })));
    }
  }
  return { fetched, held, evidence, skipped: [...held.values()].flat() };
}

const withOneTimeValues = (site) => (target) =>
  `<body data-request-id="${randomUUID()}">${site(target)}<script>boot({ "csrfToken": "${randomUUID()}" })</script>`;

const withHints = (site) => (target) =>
  `<link rel="canonical" href="/">${site(target).replaceAll('<a ', '<a rel="ugc nofollow" ')}`;

describe('a trap ends', () => {
  test.each([
    ['a calendar in the path', sites.calendar(sites.inPath), 1000, ['/fair']],
    ['a German calendar in the query', sites.calendar(sites.inQuery, 'de'), 1000, ['/fair']],
    ['filters and sort orders', sites.facets, 600, ['/item/1', '/item/30']],
    ['reply and cart links', sites.blog, 220, ['/2020/01/the-post-100/']],
    ['a soft 404 that names its path', sites.softNotFound, 100, ['/gone/']],
    ['reply links on pages with one-time values', withOneTimeValues(sites.blog), 220, ['/2020/01/the-post-100/']],
    ['a soft 404 with one-time values', withOneTimeValues(sites.softNotFound), 100, ['/gone/']],
    ['a query that wraps itself', sites.wrappingQuery, 100, ['/terms']],
  ])('%s', async (_, site, most, wanted) => {
    const { fetched, held, evidence } = await crawl(site);
    expect(fetched.length).toBeLessThan(most);
    expect(fetched).toEqual(expect.arrayContaining(wanted));
    for (const [group, entries] of held) {
      const matches = compilePattern(verdictOf('site.example', group, evidence.get(group)).pattern);
      expect(entries.filter(({ url }) => !matches(url))).toEqual([]);
    }
  });
});

describe('an honest site is read whole', () => {
  test.each([
    ['a thin catalogue that keeps everything in the query', sites.thinCatalogue, 751],
    ['equal lists of equal stubs', sites.stubs, 601],
    ['an archive with empty years', sites.archiveWithGap, 121],
    ['a picture a day', sites.dailyPictures, 901],
    ['equal pages that an honest page lists', sites.equalLeaves, 501],
    ['parts that only combine known values', sites.combinedParts, 501],
    ['long paging with nothing on the way', sites.emptyPaging, 92],
    ['equal hubs that pass their parameter on', sites.hubs, 601],
    ['mirrors', sites.mirrors, 426],
    ['a long stretch of withdrawn records', sites.withdrawnRecords, 601],
    ['one record in thirty', sites.sparseRecords, 901],
  ])('%s', async (_, site, pages) => {
    for (const variant of [site, withHints(site)]) {
      const { fetched, skipped } = await crawl(variant);
      expect(skipped).toEqual([]);
      expect(fetched).toHaveLength(pages);
    }
  });
});

test('a hint sends repeats behind the other pages, and skips none by itself', async () => {
  const paths = ['/?skin=a', '/?skin=b', '/?skin=c', '/?skin=d', '/about'];
  const site = (target) =>
    target.startsWith('/?') ? '<p>Skins</p>' : paths.map((path) => `<a href="${path}">${target}</a>`).join('');
  expect((await crawl(site)).fetched).toEqual(['/', ...paths]);
  expect((await crawl(withHints(site))).fetched).toEqual([
    '/',
    '/?skin=a',
    '/?skin=b',
    '/about',
    '/?skin=c',
    '/?skin=d',
  ]);
});

test('a crawl that was stored with no word on traps resumes with them off', () => {
  expect(resumeOptions('site', { scope: 'host' }, {}).traps).toBe('off');
  expect(resumeOptions('site', { scope: 'host' }, { traps: 'auto' }).traps).toBe('auto');
  expect(resumeOptions('site', resumeOptions('site', undefined, {}), {}).traps).toBe('auto');
});
