// How fast the console answers on a large crawl, and what watching costs. docs/console.md has the method.
// Usage: node test/bench/console.mjs [PAGES]   (Linux, as it reads CPU time from /proc)
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { crawlHandle, redisProgram, termsOf } from '../../dist/libs/control/index.js';
import { connectRedis, startPrivateRedis } from '../../dist/libs/frontier/index.js';
import { IndexFile } from '../../dist/libs/search/tables/index.js';
import { capture, folderOf } from './folder.mjs';

const PAGES = Number(process.argv[2] ?? 1_000_000);
const [HOSTS, QUEUED, WATCH_SECONDS] = [10_000, 100_000, 10];
const urlOf = (page) => `https://h${page % HOSTS}.test/${page}`;

function* records() {
  const start = Date.now() - PAGES;
  for (let page = 0; page < PAGES; page++) {
    yield capture(urlOf(page), null, {
      outcome: 'fetched',
      status: 200,
      fetchedAt: new Date(start + page).toISOString(),
    });
  }
}

/** Five links a page, written straight into the tables. */
function fillIndex(sql) {
  const below = (count) => `WITH RECURSIVE n (i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;
  sql.run(`${below(HOSTS)} INSERT INTO areas SELECT i + 1, 0, 'h' || i || '.test', ${PAGES / HOSTS} FROM n`);
  sql.run(`${below(PAGES)} INSERT INTO urls SELECT i + 1, i, 'https://h.test/' || i, i % ${HOSTS} + 1, 0 FROM n`);
  sql.run(
    `INSERT INTO pages (id, url, host, status, outcome, noindex) SELECT id, url, '', 200, 'fetched', 0 FROM urls`,
  );
  sql.run(`${below(5)} INSERT OR IGNORE INTO links SELECT id, (id + i) / (i + 2) + 1 FROM urls CROSS JOIN n`);
}

const folder = await folderOf(records());
const index = new IndexFile(folder);
await index.write(fillIndex);
index.close();

// No worker runs, so nothing is fetched.
const server = await startPrivateRedis(redisProgram(), join(dirname(folder.path), '.redis'));
const redis = await connectRedis(server.url);
const { steering } = crawlHandle(redis, folder);
await steering.create();
await steering.change({ terms: termsOf({}), state: 'running', from: ['stopped'] });
const waiting = Array.from({ length: QUEUED }, (_, at) => urlOf(PAGES + at));
const admitted = waiting.map((url) => ({ url, depth: 0, via: null, anchor: null, seed: url, kind: 'seed' }));
await steering.seed({ areas: [], admitted, refused: [] }, []);

const main = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));
const flags = ['--port', '0', '--json', '--data', dirname(folder.path), '--redis', server.url];
const child = spawn(process.execPath, [main, 'console', ...flags]);
process.on('exit', () => child.kill());
const { url } = JSON.parse(await once(child.stdout, 'data'));

async function msOf(path) {
  const start = performance.now();
  const response = await fetch(path.startsWith('@') ? url + path.slice(1) : `${url}api/crawls/bench${path}`);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return performance.now() - start;
}

const PATHS = ['', '/hosts', '/hosts?offset=9900', '/recent', '/index', '/graph', '@metrics', '/history', '/rank'];
for (const path of [...PATHS, `/why?url=${urlOf(7)}`]) {
  let first;
  let stall = 0;
  const asked = msOf(path).then((ms) => (first = ms));
  for (; first === undefined; await sleep(20)) stall = Math.max(stall, await msOf('@healthz'));
  await asked;
  const [, again] = [await msOf(path), await msOf(path), await msOf(path)].sort((a, b) => a - b);
  const figures = [first, again, stall].map((ms) => ms.toFixed(0).padStart(6));
  console.log(
    `${(path || 'status').padEnd(30)} first ${figures[0]} ms, again ${figures[1]}, /healthz meanwhile ${figures[2]}`,
  );
}

/** In hundredths of a second, with its children's. */
function cpuOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11).map(Number);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.reduce((sum, each) => sum + cpuOf(each), user + system);
}

// The charts answer without the logs' rates until those have been read once.
while ((await msOf('/history')) > 400);
const pids = { console: child.pid, Redis: /process_id:(\d+)/.exec(await redis.info('server'))[1] };
const before = Object.values(pids).map(cpuOf);
for (let second = 0; second < WATCH_SECONDS; second++) {
  const paths = ['', '/recent', ...(second % 2 ? ['/history', '/index', '@healthz'] : [])];
  await Promise.all([sleep(1000), ...paths.map(msOf)]);
}
for (const [at, [name, pid]] of Object.entries(pids).entries())
  console.log(`An open overview: ${name} uses ${(cpuOf(pid) - before[at]) / WATCH_SECONDS}% of a core`);
redis.disconnect();
await server.stop();
process.exit();
