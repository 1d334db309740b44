// Steering at awkward moments, through the API and the commands. Whatever the moments, nothing may be lost.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { isFinished, startConsole } from '../support/console.ts';
import { links } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

/** More sequences, or a failed one again: STEERING_SEEDS=7,8,9. */
const SEEDS = (process.env.STEERING_SEEDS ?? '1,2').split(',').map(Number);
const ROUNDS = 5;

const pageOf = (path, ...hrefs) => `${links(...hrefs)}<p>heron ${path.replaceAll(/\W/g, 'x')}</p>`;
const foundBySearch = async (api) => (await api.get('crawls/site/search?q=heron&limit=100')).length;

/** Each round halts the crawl, waits for a moment in its ending, and sets it going. */
function roundsOf(seed) {
  const round = fc.record({
    halt: fc.constantFrom('pause', 'stop', 'stop', 'finish', 'finish'),
    moment: fc.constantFrom('atOnce', 'asWorkersLeave', 'asOwnerLeaves', 'duringALook'),
    waitMs: fc.constantFrom(0, 0, 5, 30),
    go: fc.constantFrom('resume', 'add'),
  });
  return fc.sample(fc.noBias(round), { seed, numRuns: ROUNDS });
}

for (const seed of SEEDS) {
  test.concurrent(`loses no change and no page in the random steering of seed ${seed}`, { timeout: 400_000 }, async ({
    world,
    expect,
  }) => {
    // Each seed leads to one more page.
    const site = await world.site({ '*': ({ path }) => pageOf(path, `${path.replace(/\/more$/, '')}/more`) });
    site.latency = 50;
    const api = await startConsole(world, ['--allow-private', site.host]);
    const seeds = [`${site.origin}/0`];
    await api.post('crawls', { options: { name: 'site', seeds, delay: 0, traps: 'off' } });
    const status = () => api.get('crawls/site');
    const untilStatus = (test) => until(async () => test(await status()), { every: 2 });
    const untilNo = (gone) =>
      untilStatus(({ state, processes }) => state === 'paused' || !processes.some(({ role }) => role === gone));
    const steps = {
      pause: () => api.post('crawls/site/pause'),
      stop: () => api.post('crawls/site/stop'),
      finish: () => untilStatus(({ state }) => state === 'finished'),
      atOnce() {},
      asWorkersLeave: () => untilNo('worker'),
      asOwnerLeaves: () => untilNo('coordinator'),
      // A question starts a resting crawl's Redis for a moment.
      async duringALook() {
        await untilNo('coordinator');
        const socket = world.read('crawls/site/redis/socket');
        let isAnswered = false;
        const answered = () => (isAnswered = true);
        api.send('GET', `/api/crawls/site/why?url=${site.origin}/${Math.random()}`).then(answered, answered);
        await until(() => isAnswered || world.read('crawls/site/redis/socket') !== socket, { every: 2 });
      },
      resume: () => api.post('crawls/site/resume'),
      async add() {
        seeds.push(`${site.origin}/${seeds.length}`);
        expect(await api.post('crawls/site/seeds', { seeds: seeds.slice(-1) })).toEqual({ added: 1 });
      },
    };
    for (const round of roundsOf(seed)) {
      await steps[round.halt]();
      const halted = (await status()).state;
      await steps[round.moment]();
      await sleep(round.waitMs);
      await steps[round.go]();
      // Seeds reopen a finished crawl, and wait in one that was told to stand still.
      if (halted !== 'finished' && round.go === 'add') {
        expect((await status()).state).toBe(halted);
        await steps.resume();
      }
      const fetched = 2 * seeds.length;
      const hasGoneOn = (now) => now.state === 'stopped' || now.fetched === fetched;
      expect((await api.status('site', hasGoneOn)).state, JSON.stringify(round)).not.toBe('stopped');
      await steps.add();
    }
    expect(await api.status('site', isFinished)).toMatchObject({ fetched: 2 * seeds.length, queued: 0 });
    expect(new Set(site.paths()).size).toBe(2 * seeds.length);
    expect(await api.get('crawls/site/index')).toMatchObject({ lagBytes: 0 });
    expect(await foundBySearch(api)).toBe(2 * seeds.length);
    expect(api.run.stderr).not.toMatch(/"level":50/);
  });
}

test.concurrent('indexes all of a crawl that was resumed while its stop waited for a page', async ({
  world,
  expect,
}) => {
  const held = { '/2': undefined };
  const site = await world.site({
    '*': async ({ path, earlier }) => {
      if (path in held && earlier === 0) await new Promise((release) => Object.assign(held, { [path]: release }));
      return pageOf(path, `/${Math.min(15, Number(path.slice(1)) + 1)}`);
    },
  });
  const run = world.start(`crawl ${site.origin}/1 --name site --delay 0 --workers 1 --traps off --timeout 10m`);
  const api = await startConsole(world);
  const hasIndexer = ({ processes }) => processes.some(({ role }) => role === 'indexer');
  await until(() => held['/2']);
  await api.status('site', hasIndexer);
  await api.post('crawls/site/stop');
  await api.status('site', (status) => !hasIndexer(status));
  await api.post('crawls/site/resume');
  await api.status('site', hasIndexer);
  held['/2']();
  await run.ended;
  expect(await api.status('site', isFinished)).toMatchObject({ fetched: 15 });
  expect(await foundBySearch(api)).toBe(15);
});
