// Runs crawlers in turn, each against a site started anew, and keeps only the runs that got every page.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathWithRedis } from '../../../scripts/setup/index.mjs';
import { root } from '../../../scripts/setup/shell.mjs';
import { contestantOf } from './peers.mjs';
import { inScratch, measure } from './processes.mjs';
import { rateOf } from './tables.mjs';

const inherited = Object.entries(process.env).filter(([name]) => !/^(WEFT_|npm_|(https?|all|no)_proxy$)/i.test(name));

/** `serve(folder, scale)` starts the site that it crawls. */
export const weft = (label, flags, serve) => ({
  name: label,
  label,
  serve,
  command: ({ seedsFile, weftFlags }) => [
    ...[process.execPath, join(root, 'dist/apps/cli/main.js'), 'crawl', '--seeds-file', seedsFile, '--json'],
    ...['--log-level', 'warn', ...flags.split(' '), ...weftFlags],
  ],
  stored: (output) => JSON.parse(output.trim().split('\n').at(-1)).fetched,
});

function faultOf({ goodCodes = [0], stored }, { code, output }, { expected, fetched, forbidden }) {
  if (!goodCodes.includes(code)) return `it ended with ${code}: ${output.trim().split('\n').at(-1)}`;
  if (fetched < expected) return `it fetched ${fetched} of ${expected} pages`;
  if (forbidden > 0) return `it made ${forbidden} requests that robots.txt forbids`;
  if (stored && stored(output) < expected) return `it stored ${stored(output)} of ${expected} pages`;
  return undefined;
}

function figuresOf({ seconds, cpuMs, samples }, account) {
  const { fetched, firstAt, lastAt, tenths = [] } = account;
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
    leastGapMs: account.leastGapMs,
    mostSockets: account.mostSockets,
  };
}

const runOnce = (contestant, { scale, peerScale, weftFlags }) =>
  inScratch(async (cwd) => {
    const site = await contestant.serve(cwd, contestant.isPeer ? peerScale : scale);
    try {
      const { seeds, certificate } = site;
      const seedsFile = join(cwd, 'seeds.txt');
      writeFileSync(seedsFile, `${seeds.join('\n')}\n`);
      const trust = certificate && { NODE_EXTRA_CA_CERTS: certificate };
      const env = { ...Object.fromEntries(inherited), PATH: pathWithRedis(), ...trust };
      const run = await measure(contestant.command({ seedsFile, certificate, weftFlags }), { cwd, env });
      const account = await site.account();
      return { fault: faultOf(contestant, run, account), hosts: seeds.length, ...figuresOf(run, account) };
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

/** Gives the medians of each contestant that had a good run. Peers crawl the site of the first of `own`. */
export async function race(own, peerNames, options) {
  const others = peerNames
    .flatMap((name) => contestantOf(name) ?? [])
    .map((peer) => ({ ...peer, serve: own[0].serve }));
  const results = new Map([...own, ...others].map((contestant) => [contestant, []]));
  const { runs, peerRuns = runs } = options;
  for (let round = 0; round < Math.max(runs, peerRuns); round++) {
    for (const [contestant, good] of results) {
      if (round >= (contestant.isPeer ? peerRuns : runs)) continue;
      const { fault, ...figures } = await runOnce(contestant, options);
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
