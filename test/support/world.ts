import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'vitest';
import { startRedis } from './redis.ts';
import { startRedisCluster } from './redis-cluster.ts';
import { serveSite } from './site.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));
const MAIN = 'dist/apps/cli/main.js';
export const main = join(root, MAIN);

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

const inherited = Object.entries(process.env).filter(([name]) => !/^(WEFT_|npm_|(https?|all|no)_proxy$)/i.test(name));

/** A scratch folder with the sites, Redis servers and `weft` processes of one test. All of it ends with the test. */
export class World {
  dir = mkdtempSync(join(tmpdir(), 'weft-test-'));
  /** Given to every command. */
  env = {};
  /** The built package whose `weft` runs. */
  home = root;
  cleanups = [() => rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 })];

  path = (...parts) => join(this.dir, ...parts);
  read = (...parts) => readFileSync(this.path(...parts), 'utf8');
  write = (file, content) => writeFileSync(this.path(file), content);

  async site(routes, options) {
    const site = await serveSite(routes, options);
    this.cleanups.push(site.close);
    return site;
  }

  /** Starts a shared Redis, which every later command uses. */
  async redis(settings) {
    const server = await startRedis(mkdtempSync(this.path('redis-')), settings);
    this.cleanups.push(server.close);
    this.env.WEFT_REDIS = server.url;
    return server;
  }

  /** The same with a Redis Cluster. */
  async redisCluster(options) {
    const cluster = await startRedisCluster(mkdtempSync(this.path('redis-')), options);
    this.cleanups.push(cluster.close);
    this.env.WEFT_REDIS = cluster.url;
    return cluster;
  }

  /** Starts a command. A string is split at spaces; an array is passed as it is. */
  start(command, { env = {}, input = '', cwd = this.dir, prefix = [] } = {}) {
    const args = Array.isArray(command) ? command.map(String) : command.split(' ');
    const [program, ...rest] = [...prefix, process.execPath, join(this.home, MAIN), ...args];
    const child = spawn(program, rest, { cwd, env: { ...Object.fromEntries(inherited), ...this.env, ...env } });
    const run = { pid: child.pid, stdout: '', stderr: '', code: undefined, kill: (signal) => child.kill(signal) };
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
    child.stdin.on('error', () => {}).end(input);
    run.ended = once(child, 'close').then(([code, signal]) => Object.assign(run, { code: code ?? signal }));
    this.cleanups.push(() => child.kill('SIGKILL') && run.ended);
    return run;
  }

  /** Runs a command to its end, whatever its exit code. */
  run = (command, options) => this.start(command, options).ended;

  /** Runs a command that must succeed. */
  async ok(command, options) {
    const run = await this.run(command, options);
    if (run.code !== 0) throw new Error(`weft ${command} gave ${run.code}:\n${run.stderr}`);
    return run;
  }

  /** `weft crawl` with one worker, no delay and no index, unless the flags say otherwise. Gives the final status. */
  async crawl(flags, options = {}) {
    const env = { WEFT_WORKERS: '1', WEFT_DELAY: '0', WEFT_NO_INDEX: 'true', ...options.env };
    const args = Array.isArray(flags) ? flags : flags.split(' ');
    return JSON.parse((await this.ok(['crawl', '--json', ...args], { ...options, env })).stdout);
  }

  status = async (name = '') => JSON.parse((await this.ok(`status --json ${name}`.trim())).stdout);

  /** The JSONL export. */
  pages = async (flags = '') => jsonLines((await this.ok(`export ${flags}`.trim())).stdout);

  async close() {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
  }
}

/** A test that is given a world of its own. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads the fixtures that one needs from this pattern
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.close();
  },
});
