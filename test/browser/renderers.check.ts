// npm run test:renderers: a long crawl on two renderers, through kills. RENDER_PAGES sets another size.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { makeBundle, SHELL } from '../bench/harness/pages.mjs';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';
import { liveProcesses, megabytesOf, treeOf } from './process-tree.ts';

const HOSTS = 8;
const DELAY_MS = 200;
const SAMPLE_MS = 1000;
/** With fewer, the second tenth is over before the browsers have opened their tabs. */
const LEAST_PAGES_FOR_MEMORY = 1000;

const pagesPerHost = Math.ceil(Number(process.env.RENDER_PAGES ?? 3000) / HOSTS);
if (!(pagesPerHost > 0)) throw new Error('RENDER_PAGES takes a number above 0.');
const total = HOSTS * pagesPerHost;

const sentenceOf = (url) => `This is what the script fetched for ${url} and no other page. `;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Every page is a shell. `shown` gets the URL of each whose content is asked for. */
function scriptedRoutes(shown) {
  return {
    '/bundle.js': { headers: { 'content-type': 'text/javascript' }, body: makeBundle() },
    '*': ({ path, headers }) => {
      if (!path.startsWith('/api/')) return SHELL;
      const page = path.slice('/api'.length);
      const url = `http://${headers.host}${page}`;
      shown.add(url);
      const article = `<p>${sentenceOf(url).repeat(5)}</p>`.repeat(40);
      const html = `${tree(pagesPerHost)['*']({ path: page })}<article>${article}</article>`;
      return { headers: { 'content-type': 'application/json' }, body: JSON.stringify({ html }) };
    },
  };
}

/** A page and what it loads are one visit, so the gaps that count are those between two pages' requests. */
function gapsBetweenVisits(site) {
  const pageOf = ({ path, headers }) => (/^\/(api\/|bundle)/.test(path) ? new URL(headers.referer).pathname : path);
  return site.gaps().filter((_, at) => pageOf(site.log[at]) !== pageOf(site.log[at + 1]));
}

async function killBrowserOf(renderer) {
  const isBrowser = ({ command }) => command.includes('--remote-debugging-pipe') && !command.includes('--type=');
  const browser = await until(() => treeOf(renderer.pid).findLast(isBrowser));
  process.kill(browser.pid, 'SIGKILL');
}

test(`${total} pages are rendered through the deaths of three browsers and a renderer`, async ({ world }) => {
  await world.redis();
  world.env.TMPDIR = world.dir;
  const shown = new Set();
  const sites = await Promise.all(Array.from({ length: HOSTS }, () => world.site(scriptedRoutes(shown))));
  const renderers = [world.start('renderer'), world.start('renderer')];
  world.start('worker r');
  const seeds = sites.map(({ url }) => url).join(' ');
  const coordinator = world.start(`coordinator ${seeds} --name r --render auto --delay ${DELAY_MS}ms --no-index`);
  const startedAt = performance.now();

  // The second renderer lives through the whole crawl, so that a leak in it shows.
  const faults = [
    { share: 0.25, cause: () => killBrowserOf(renderers[0]) },
    { share: 0.35, cause: () => killBrowserOf(renderers[1]) },
    {
      share: 0.45,
      cause() {
        renderers[0].kill('SIGKILL');
        renderers[0] = world.start('renderer');
      },
    },
    { share: 0.6, cause: () => killBrowserOf(renderers[0]) },
  ];
  const everSeen = new Set();
  const megabytesByTenth = Array.from({ length: 10 }, () => []);
  while (coordinator.code === undefined) {
    const all = liveProcesses();
    const processes = renderers.flatMap(({ pid }) => treeOf(pid, all));
    for (const { id } of processes) everSeen.add(id);
    const share = shown.size / total;
    megabytesByTenth[Math.floor(share * 10)]?.push(processes.reduce((sum, each) => sum + megabytesOf(each), 0));
    if (share >= faults[0]?.share) await faults.shift().cause();
    await sleep(SAMPLE_MS);
  }
  const megabytes = megabytesByTenth.map((samples) => Math.round(median(samples)));
  const gaps = sites.flatMap(gapsBetweenVisits);
  console.log({
    pages: shown.size,
    seconds: Math.round((performance.now() - startedAt) / 1000),
    renderedAgain: sites.flatMap((site) => site.paths()).filter((path) => path.startsWith('/api/')).length - shown.size,
    leastGapMs: Math.min(...gaps),
    megabytesByTenth: megabytes.join(' '),
  });
  expect(coordinator.code, coordinator.stderr).toBe(0);
  expect(faults).toEqual([]);
  expect.soft(gaps.filter((gap) => gap < DELAY_MS)).toEqual([]);
  if (total < LEAST_PAGES_FOR_MEMORY) console.log(`Memory is not judged under ${LEAST_PAGES_FOR_MEMORY} pages.`);
  else expect.soft(Math.abs(megabytes[9] / megabytes[1] - 1)).toBeLessThanOrEqual(0.2);

  for (const renderer of renderers) renderer.kill('SIGTERM');
  const left = () => [
    ...liveProcesses().filter(({ id, command }) => everSeen.has(id) || command.includes(world.path('weft-browser'))),
    ...readdirSync(world.dir).filter((name) => /weft-browser|playwright|chromium/i.test(name)),
  ];
  await expect.poll(left, { timeout: 30_000, interval: SAMPLE_MS }).toEqual([]);

  await expectWhole(world, 'r', urlsOf(sites, treePaths(pagesPerHost)));
  const pages = await world.pages('r --text');
  const isWhole = ({ url, rendered, renderCut, text }) => rendered && !renderCut && text?.includes(sentenceOf(url));
  expect(pages.filter((page) => !isWhole(page)).map(({ url }) => url)).toEqual([]);
});
