// Has a release store four crawls, and keeps them with its own answers about them. release.ts says how to run it.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Redis } from 'ioredis';
import { expect } from 'vitest';
import { links } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';
import { outcomesOf, QUESTIONS } from './questions.ts';
import { dumpKeys } from './redis-dump.ts';
import { fixtureOf, preloading, useRelease } from './release.ts';
import { HALF_WAY_VARIABLES, halfWayFile, JOURNAL_FILE, JOURNAL_HOST, journal, PORT, serveHalfWay } from './sites.ts';

const ANONYMOUS = preloading(`
  import { syncBuiltinESMExports } from 'node:module';
  import os from 'node:os';
  os.hostname = () => 'machine.example';
  syncBuiltinESMExports();
`);

/** Redis's own log, and the path of its socket. */
const OF_THE_MACHINE = /redis\/(socket|.*\.log)$/;

function expectAnonymous(world, file, bytes) {
  const content = file.endsWith('.gz') ? gunzipSync(bytes) : bytes;
  const traces = [world.dir, world.home, hostname()].filter((trace) => content.includes(trace));
  expect(traces, file).toEqual([]);
}

function save(world, file, content) {
  const path = fixtureOf(useRelease(world), file);
  expectAnonymous(world, file, Buffer.from(content));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

async function saveCrawl(world, name) {
  const copy = fixtureOf(useRelease(world), 'crawls', name);
  cpSync(world.path('crawls', name), copy, { recursive: true, filter: (path) => !OF_THE_MACHINE.test(path) });
  for (const entry of readdirSync(copy, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) expectAnonymous(world, entry.name, readFileSync(join(entry.parentPath, entry.name)));
  }
  for (const [file, command] of Object.entries(QUESTIONS[name])) {
    save(world, `answers/${name}/${file}`, (await world.ok(command)).stdout);
  }
}

function begin(world, name) {
  const version = useRelease(world);
  if (existsSync(fixtureOf(version, 'crawls', name))) throw new Error(`${version} has its crawl "${name}" already.`);
  Object.assign(world.env, ANONYMOUS, HALF_WAY_VARIABLES);
}

test.concurrent('a finished crawl, and one on it as a baseline', async ({ world }) => {
  begin(world, 'finished');
  const site = await world.site(journal(1), { host: JOURNAL_HOST, port: PORT });
  world.write('journal.yaml', JOURNAL_FILE);
  await world.ok(`crawl ${site.url} --name finished --config journal.yaml --delay 0 --retries 0 --workers 1`);
  site.routes = journal(2);
  await world.ok('crawl --baseline finished --name refreshed --workers 1');
  await saveCrawl(world, 'finished');
  await saveCrawl(world, 'refreshed');
});

const HELD = { login: '/account', cookie: '/again', paging: '/more?page=2', chain: '/about', spares: '/1', void: '/4' };

/** Lets one turn write its pages, and kills the worker before Redis has taken the commit. */
async function killBeforeCommit(world, name, release) {
  const { processes } = await world.status(name);
  const redis = new Redis(world.env.WEFT_REDIS ?? world.read('crawls', name, 'redis/socket').trim());
  const [log] = readdirSync(world.path('crawls', name, 'log'));
  await redis.client('PAUSE', 60_000, 'WRITE');
  release(links());
  await until(() => world.read('crawls', name, 'log', log).includes('Before the stop'));
  const { pid } = processes.find(({ role }) => role === 'worker');
  process.kill(pid, 'SIGKILL');
  await until(() => !existsSync(`/proc/${pid}`));
  await redis.client('UNPAUSE');
  await redis.quit();
}

/** Kills the worker while each host keeps a request open, and then stops the crawl. */
async function stopHalfWay(world, name, sites) {
  const { bare, bareUntried, ...spelled } = sites;
  const seeds = [...Object.values(spelled).map(({ url }) => url), `${bare.host}:${bare.port}`];
  let release;
  sites.void.routes['/4'] = () =>
    new Promise((resolve) => {
      release = resolve;
    });
  world.write('half-way.yaml', halfWayFile(sites));
  const flags = `--name ${name} --config half-way.yaml --delay 0 --timeout 5m --retries 10 --workers 1`;
  const run = world.start(`crawl ${seeds.join(' ')} ${flags}`);
  const isHeld = ([role, path]) => sites[role].count(path) > 0;
  await until(() => Object.entries({ ...HELD, bare: '/' }).every(isHeld) && sites.retry.count('/flaky') > 0);
  await until(async () => (await world.status(name)).failed > 0);
  await world.ok(`pause ${name}`);
  await world.ok(`add ${name} ${bareUntried.host}:${bareUntried.port}`);
  await killBeforeCommit(world, name, release);
  await until(async () => (await world.status(name)).active === 0);
  await until(() => readdirSync(world.path('crawls', name, 'void')).length > 0);
  run.kill('SIGINT');
  expect((await run.ended).code).toBe(130);
}

test.concurrent.for(['private', 'shared'])('a crawl that is stopped on a %s Redis', async (name, { world }) => {
  begin(world, name);
  const redis = name === 'shared' ? await world.redis() : undefined;
  const before = await serveHalfWay(world, name, { isResumed: false });
  await stopHalfWay(world, name, before);
  if (redis) save(world, 'shared-redis.jsonl', await dumpKeys(redis.client));
  await saveCrawl(world, name);

  await Promise.all(Object.values(before).map((site) => site.close()));
  const after = await serveHalfWay(world, name, { isResumed: true });
  await world.ok(`crawl --name ${name} --workers 1`);
  const requests = Object.fromEntries(Object.entries(after).map(([role, site]) => [role, site.paths()]));
  const records = outcomesOf(await world.pages(`${name} --skipped`));
  save(world, `answers/${name}/resumed.json`, `${JSON.stringify({ requests, records }, null, 1)}\n`);
});
