// Two features at once, with a stop or a kill, must give what a calm crawl of the same site gives.
// `npm run pairs` runs every pair. SEED chooses how and when each is interrupted.
import { hash } from 'node:crypto';
import { expect } from 'vitest';
import { descendants } from '../support/cluster.ts';
import { FEATURES, LIST_PAGES, serveFeatures } from '../support/features.ts';
import { test } from '../support/world.ts';

const SEED = process.env.SEED ?? '1';
const NAMES = Object.keys(FEATURES);
const ALL_PAIRS = NAMES.flatMap((first, at) => NAMES.slice(at + 1).map((second) => [first, second]));
const FEW_PAIRS = [
  ['login', 'baseline'],
  ['baseline', 'paging'],
  ['baseline', 'seed limit'],
  ['paging', 'seed limit'],
];

function crawlFile(world, name, options) {
  world.write(`${name}.json`, JSON.stringify({ name, delay: 0, noIndex: true, sitemaps: 'off', ...options }));
  return `--config ${name}.json`;
}

/** Stops or kills the whole crawl at one of its first requests. */
async function interrupt(world, served, flags, chance) {
  const run = world.start(`crawl ${flags} --workers 1`);
  let requestsLeft = 1 + (chance[0] % 6);
  served.onRequest = () => {
    if (--requestsLeft !== 0) return;
    if (chance[1] % 2 === 0) run.kill('SIGINT');
    else for (const pid of [run.pid, ...descendants(run.pid)]) process.kill(pid, 'SIGKILL');
  };
  await run.ended;
  expect(requestsLeft, run.stderr).toBeLessThanOrEqual(0);
}

/** Runs the crawl to its end, and gives its records once they are known to agree with its counters. */
async function finish(world, name, flags) {
  const status = await world.crawl(flags);
  const records = await world.pages(`${name} --skipped`);
  const count = (wanted) => records.filter(({ outcome }) => outcome === wanted).length;
  expect(status).toMatchObject({ state: 'finished', fetched: count('fetched'), skipped: count('skipped'), failed: 0 });
  return records;
}

const essenceOf = (records) =>
  Object.fromEntries(
    records.map(({ url, status, reason, title, fields, asset, external }) => [
      url,
      { status, reason, title, fields, asset, external },
    ]),
  );

test.concurrent.for(import.meta.env.MODE === 'full' ? ALL_PAIRS : FEW_PAIRS)('%s with %s', async (pair, { world }) => {
  world.env.SECRET = 'x';
  const served = await serveFeatures(world, pair.includes('login'));
  const [first, second] = pair.map((name) => FEATURES[name](served));
  const { hasBaseline, addedSeed } = { ...first, ...second };
  const options = { seeds: [served.site.url], ...first.options, ...second.options };
  const atFirst = { ...first.atFirst, ...second.atFirst };
  const allSeeds = addedSeed ? [...options.seeds, addedSeed] : options.seeds;
  const calm = await finish(world, 'calm', crawlFile(world, 'calm', { ...options, seeds: allSeeds }));
  if (pair.includes('paging')) expect(calm.filter(({ fields }) => fields?.item)).toHaveLength(LIST_PAGES);

  if (hasBaseline && addedSeed) await world.crawl(crawlFile(world, 'earlier', options));
  if (hasBaseline) options.baseline = addedSeed ? 'earlier' : 'calm';
  const flags = crawlFile(world, 'rough', { ...options, ...atFirst });
  await interrupt(world, served, flags, hash('sha256', `${SEED} ${pair}`, 'buffer'));
  let rough = await finish(world, 'rough', flags);
  const fetched = rough.filter(({ outcome }) => outcome === 'fetched');
  const pages = fetched.filter(
    ({ status, contentType, external }) => status === 200 && contentType === 'text/html' && !external,
  );
  expect(fetched.length).toBeLessThanOrEqual(atFirst.maxPages ?? Infinity);
  expect(pages.length).toBeLessThanOrEqual(atFirst.maxPagesPerSeed ?? Infinity);

  if (addedSeed) await world.ok(`add rough ${addedSeed}`);
  if (addedSeed || Object.keys(atFirst).length > 0)
    rough = await finish(world, 'rough', crawlFile(world, 'rough', options));
  expect(essenceOf(rough)).toEqual(essenceOf(calm));
  if (hasBaseline) expect(rough.filter(({ original }) => original).length).toBeGreaterThan(20);
});
