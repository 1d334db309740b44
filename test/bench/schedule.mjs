// What a schedule costs Redis. It crawls a made-up web, switches --recrawl on with every page overdue, and weighs a real
// Redis as the rounds go by.
//   node test/bench/schedule.mjs [--urls 1000000] [--rounds 2] [--workers 1]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { crawlHandle, readStatus, redisProgram } from '../../dist/libs/control/index.js';
import { connectRedis, findCrawl, startPrivateRedis } from '../../dist/libs/frontier/index.js';
import { inScratch } from './harness/processes.mjs';

const MAIN = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));
const HOSTS = 100;
const BRANCHES = 20;

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { urls: option('1000000'), rounds: option('2'), workers: option('1') } });
const pagesPerHost = Math.ceil(Number(values.urls) / HOSTS);
const urls = pagesPerHost * HOSTS;

/** A tree of pages that never change. */
function answer({ url, headers }, response) {
  if (url === '/robots.txt') return response.writeHead(404).end();
  if (headers['if-none-match']) return response.writeHead(304).end();
  const page = Number(url.split('/').at(-1));
  const children = Array.from({ length: BRANCHES }, (_, at) => page * BRANCHES + at + 1);
  const links = children
    .filter((child) => child < pagesPerHost)
    .map((child) => `<a href="/articles/${child}">More</a>`);
  response.writeHead(200, { 'content-type': 'text/html', etag: '"1"' });
  return response.end(`<title>Article ${page}</title>${links.join('')}`);
}

async function serveHost(host) {
  const address = `127.6.0.${host + 1}`;
  const server = createServer(answer).listen(0, address).unref();
  await once(server, 'listening');
  return `http://${address}:${server.address().port}/articles/0`;
}

async function measure(data, redis, redisUrl) {
  const flags = ['--name', 'bench', '--data', data, '--redis', redisUrl, '--workers', values.workers];
  const start = (...more) =>
    spawn(process.execPath, [MAIN, 'crawl', ...flags, '--log-level', 'warn', ...more], { stdio: 'inherit' });
  const usedMemory = async () => Number(/^used_memory:(\d+)/m.exec(await redis.info('memory'))[1]);
  const empty = await usedMemory();
  const report = (label, bytes) =>
    console.log(
      `${label}: ${((bytes - empty) / 1e6).toFixed(1)} MB, ${((bytes - empty) / urls).toFixed(1)} bytes a URL`,
    );

  const seeds = await Promise.all(Array.from({ length: HOSTS }, (_, host) => serveHost(host)));
  await once(start(...seeds, '--delay', '0', '--no-index', '--traps', 'off'), 'exit');
  const crawl = crawlHandle(redis, await findCrawl(redis, 'bench'));
  const { fetched } = await readStatus(crawl, 0);
  if (fetched !== urls) throw new Error(`The first round fetched ${fetched} of ${urls} URLs.`);
  report(`Redis after a first round of ${urls} URLs`, await usedMemory());

  async function whileRecrawling(interval, watch) {
    const child = start('--recrawl', interval);
    const exited = once(child, 'exit');
    const until = async (holds) => {
      let most = 0;
      for (;;) {
        await sleep(1000);
        if (child.exitCode !== null) throw new Error('The crawl ended by itself.');
        most = Math.max(most, await usedMemory());
        const status = await readStatus(crawl, 0);
        if (status.recrawl && holds(status)) return most;
      }
    };
    await watch(until).finally(() => child.kill('SIGINT'));
    await exited;
  }

  let since = performance.now();
  const lap = () => {
    const seconds = (performance.now() - since) / 1000;
    since = performance.now();
    return seconds;
  };
  await whileRecrawling('30d', async (until) => {
    await until(({ recrawl }) => recrawl.scheduled === urls);
    report(`with all on the schedule, which took ${lap().toFixed(0)} s`, await usedMemory());
  });
  await whileRecrawling('1s', async (until) => {
    for (let round = 1; round <= Number(values.rounds); round++) {
      const most = await until(({ recrawl }) => recrawl.visits >= round * urls);
      report(`at most in round ${round}, at ${(urls / lap()).toFixed(0)} revisits a second`, most);
    }
  });
  await whileRecrawling('30d', (until) =>
    until(({ queued, active, state }) => state === 'running' && queued + active === 0),
  );
  report('at rest afterwards', await usedMemory());
  console.log(`recrawl.sqlite: ${(statSync(join(data, 'bench/recrawl.sqlite')).size / urls).toFixed(0)} bytes a URL`);
}

await inScratch(async (scratch) => {
  mkdirSync(join(scratch, 'redis'));
  const server = await startPrivateRedis(redisProgram(), join(scratch, 'redis'));
  const redis = await connectRedis(server.url);
  try {
    await redis.config('SET', 'appendonly', 'no');
    await measure(join(scratch, 'crawls'), redis, server.url);
  } finally {
    redis.disconnect();
    await server.stop();
  }
});
