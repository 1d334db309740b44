// Runs crawlers in turn, each against a site started anew, and keeps only the runs that got every page.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathWithRedis } from '../../../scripts/setup/index.mjs';
import { root } from '../../../scripts/setup/shell.mjs';
import { contestantOf } from './peers.mjs';
import { inScratch, measure } from './processes.mjs';
import { rateOf } from './tables.mjs';

/** Node reads the file of NODE_EXTRA_CA_CERTS at every start, so only a site that needs it sets it. */
const NOT_INHERITED = /^(WEFT_|npm_|NODE_EXTRA_CA_CERTS$|(https?|all|no)_proxy$)/i;
const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));

/** `serve(folder, options)` starts the site that it crawls. */
export const weft = (label, flags, serve, crawlFile) => ({
  name: label,
  label,
  serve,
  command: ({ seedsFile, weftFlags }) => [
    ...[process.execPath, join(root, 'dist/apps/cli/main.js'), 'crawl', '--seeds-file', seedsFile, '--json'],
    ...['--log-level', 'warn', ...flags.split(' '), ...weftFlags],
    ...(crawlFile ? ['--config', crawlFile] : []),
  ],
  stored: (output) => JSON.parse(output.trim().split('\n').at(-1)).fetched,
});

function faultOf({ goodCodes = [0], stored, bodies }, { code, output }, { expected, fetched, forbidden, strayed }) {
  if (!goodCodes.includes(code)) return `it ended with ${code}: ${output.trim().split('\n').at(-1)}`;
  if (fetched < expected) return `it fetched ${fetched} of ${expected} pages`;
  if (forbidden > 0) return `it made ${forbidden} requests that robots.txt forbids`;
  if (strayed > 0) return `it made ${strayed} connections to a host that is no seed`;
  if (bodies && !(bodies(output) > 0)) return 'it has no bodies';
  if (stored && stored(output) < expected) return `it stored ${stored(output)} of ${expected} pages`;
  return undefined;
}

/** The percentage of its core that the crawler used while the site was being asked. */
function coreLoadOf(samples, { firstAt, lastAt }) {
  const first = samples.find(({ at }) => at >= firstAt);
  const last = samples.findLast(({ at }) => at <= lastAt);
  return first && last && ((last.cpuMs - first.cpuMs) * 100) / (last.at - first.at);
}

/** A crawler that may drop what it has fetched is credited with the bodies that it has. */
function figuresOf({ bodies }, { seconds, cpuMs, samples, output }, account) {
  const { firstAt, lastAt, tenths = [] } = account;
  const fetched = Math.min(account.fetched, bodies?.(output) ?? Infinity);
  const responses = account.fetched + account.repeated;
  const peak = (key, from = 0, to = Infinity) =>
    samples.reduce((most, sample) => (sample.at >= from && sample.at <= to ? Math.max(most, sample[key]) : most), 0);
  const rateOver = (from, to) => (((to - from) / 10) * fetched * 1000) / (tenths[to - 1] - tenths[from - 1]);
  return {
    pages: fetched,
    repeated: account.repeated,
    seconds,
    rate: (fetched * 1000) / (lastAt - firstAt),
    overallRate: fetched / seconds,
    steadyRate: rateOver(2, 9),
    secondTenthRate: rateOver(1, 2),
    lastTenthRate: rateOver(9, 10),
    cpuUs: (cpuMs * 1000) / fetched,
    redisUs: (peak('redisMs') * 1000) / fetched || undefined,
    peakMb: peak('bytes') / 1e6 || undefined,
    workerMb: peak('workerBytes') / 1e6,
    secondTenthMb: peak('workerBytes', tenths[0], tenths[1]) / 1e6,
    lastTenthMb: peak('workerBytes', tenths[8], tenths[9]) / 1e6,
    siteLoad: (account.cpuMs * 100) / (lastAt - firstAt),
    coreLoad: coreLoadOf(samples, account),
    gzippedShare: (account.gzipped * 100) / responses,
    sentKb: account.bodyBytes / responses / 1000,
    served: account.fetched,
    leastGapMs: account.leastGapMs,
    mostSockets: account.mostSockets,
  };
}

const runOnce = (contestant, { scale, html, weftFlags }) =>
  inScratch(async (cwd) => {
    const site = await contestant.serve(cwd, { scale, html });
    try {
      const { seeds, certificate } = site;
      const seedsFile = join(cwd, 'seeds.txt');
      writeFileSync(seedsFile, `${seeds.join('\n')}\n`);
      const trust = certificate && { NODE_EXTRA_CA_CERTS: certificate };
      const env = { ...Object.fromEntries(inherited), PATH: pathWithRedis(), ...trust };
      const run = await measure(contestant.command({ seedsFile, certificate, weftFlags }), { cwd, env });
      const account = await site.account();
      return { fault: faultOf(contestant, run, account), hosts: seeds.length, ...figuresOf(contestant, run, account) };
    } finally {
      await site.stop();
    }
  });

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function summaryOf({ name, label, isPeer }, runs) {
  const all = (key) => runs.map((run) => run[key]);
  return {
    ...Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(all(key))])),
    ...{ name, label, isPeer, runs: runs.length },
    range: [Math.min(...all('rate')), Math.max(...all('rate'))],
    leastGapMs: Math.min(...all('leastGapMs')),
  };
}

/**
 * Gives the medians of each contestant that had a good run. Peers crawl the site of the first of `own`.
 * `planOf(contestant)` gives its `runs` and `scale`.
 */
export async function race(own, peerNames, planOf, options) {
  const others = peerNames
    .flatMap((name) => contestantOf(name) ?? [])
    .map((peer) => ({ ...peer, serve: own[0].serve }));
  const results = new Map([...own, ...others].map((contestant) => [contestant, []]));
  const rounds = Math.max(...[...results.keys()].map((contestant) => planOf(contestant).runs));
  for (let round = 0; round < rounds; round++) {
    for (const [contestant, good] of results) {
      const { runs, scale } = planOf(contestant);
      if (round >= runs) continue;
      const { fault, ...figures } = await runOnce(contestant, { ...options, scale });
      options.save({ crawler: contestant.label, fault, ...figures });
      const run = `${contestant.label}, run ${round + 1}`;
      if (fault) {
        console.log(`${run} does not count: ${fault}.\n`);
        process.exitCode = 1;
      } else {
        console.error(`${run}: ${rateOf(figures.rate)} pages/s, ${figures.seconds.toFixed(1)} s`);
        good.push(figures);
      }
    }
  }
  return [...results].flatMap(([contestant, good]) => (good.length > 0 ? summaryOf(contestant, good) : []));
}
