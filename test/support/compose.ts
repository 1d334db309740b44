// Runs the services of docker-compose.yml as local processes, with the commands, variables, health checks and order
// that `docker compose config` gives. Only addresses and paths are translated.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { redisProgram } from '../../libs/control/index.ts';
import { canRun } from './needs.ts';
import { launch, succeed } from './programs.ts';
import { freePort } from './redis.ts';
import { until } from './until.ts';
import { root, test } from './world.ts';

const compose = [['docker', 'compose'], ['docker-compose']].find(
  ([program, ...args]) => spawnSync(program, [...args, 'version']).status === 0,
);

/** A test that needs compose, though no engine. */
export const composeTest = (name, body) =>
  test.concurrent(name, async ({ world, skip, expect }) => {
    skip(!canRun(compose, 'Neither docker compose nor docker-compose is on PATH'));
    await body({ world, expect });
  });

/** The project in the world's folder, as compose reads it. */
export async function configOf(world, env = {}, profiles = ['cli', 'render']) {
  cpSync(join(root, 'docker-compose.yml'), world.path('docker-compose.yml'));
  const command = [
    ...compose,
    '-p',
    'weft',
    ...profiles.flatMap((name) => ['--profile', name]),
    'config',
    '--format',
    'json',
  ];
  const { stdout } = await succeed(world, command, { env });
  return JSON.parse(stdout.replaceAll('$$', () => '$')).services;
}

const checkout = { home: root, entrypoint: [process.execPath, join(root, 'docker/entrypoint.mjs')] };

export class Stack {
  containers = [];

  /** `image` says where /opt/weft is and what the entrypoint runs; by default, this checkout stands in. */
  static async of(world, image = checkout) {
    const stack = new Stack();
    const host = `127.7.${process.pid % 250}.${1 + Math.floor(Math.random() * 250)}`;
    const ports = new Set();
    while (ports.size < 3) ports.add(await freePort(host));
    const [redis, demo, console] = ports;
    Object.assign(stack, { world, image, host, ports: { 6379: redis, 8400: demo, 8420: console } });
    stack.services = await configOf(world);
    for (const { source } of stack.services.worker.volumes) mkdirSync(source, { recursive: true });
    stack.volume = mkdtempSync(world.path('volume-'));
    return stack;
  }

  local = (text) =>
    text
      .replace(/(?<=\/\/)(redis|demo|127\.0\.0\.1)(?=:(6379|8400|8420)\b)|^0\.0\.0\.0$/, this.host)
      .replace(/(?<=^|:)(6379|8400|8420)\b/, (port) => this.ports[port])
      .replace(/^\/tmp\/weft-/, this.world.path(`container-${this.containers.length}-`))
      .replace(/^\/opt\/weft/, this.image.home);

  start(name, command = this.services[name].command, image = this.image) {
    const { entrypoint, environment = {}, healthcheck } = this.services[name];
    const env = Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, this.local(value)]));
    const place = ['--bind', this.host, '--port', this.ports[6379], '--dir', this.volume, '--protected-mode', 'no'];
    const line =
      name === 'redis'
        ? [redisProgram(), ...command.slice(1), ...place.map(String)]
        : [...(entrypoint?.map(this.local) ?? image.entrypoint), ...command.map(this.local)];
    const run = launch(this.world, line, { env: { ...image.env, ...env } });
    const [kind, ...words] = healthcheck?.test.map(this.local) ?? [];
    const cli = `$(command -v redis-cli || command -v valkey-cli) -h ${this.host} -p ${this.ports[6379]}`;
    const check = kind === 'CMD' ? words : ['sh', '-c', words[0]?.replace('redis-cli', () => cli)];
    const isHealthy = async () => (await launch(this.world, check, { env }).ended).code === 0;
    this.containers.push(Object.assign(run, { name, isHealthy }));
    return run;
  }

  running = (name) => this.containers.filter((each) => each.name === name && each.code === undefined);

  /** Starts a service after those that it depends on, and gives its containers. */
  async up(name, scale = {}) {
    await this.startDependencies(name, scale);
    while (this.running(name).length < (scale[name] ?? 1)) this.start(name);
    return this.running(name);
  }

  async startDependencies(name, scale) {
    for (const [other, { condition }] of Object.entries(this.services[name].depends_on ?? {})) {
      // An optional dependency whose profile is off.
      if (!(other in this.services)) continue;
      const containers = await this.up(other, scale);
      for (const each of condition === 'service_healthy' ? containers : []) {
        await until(() => each.code !== undefined || each.isHealthy(), { every: 200 });
        if (each.code !== undefined) throw new Error(`${other} gave ${each.code}:\n${each.stdout}${each.stderr}`);
      }
    }
  }

  /** `docker compose up --exit-code-from coordinator`, but the others stay. */
  crawl = async (scale) => (await this.up('coordinator', scale))[0].ended;

  async cli(...command) {
    await this.startDependencies('cli');
    return this.start('cli', command).ended;
  }

  /** Stops the last started first, and gives each one's name and exit code. */
  async down({ volumes = false } = {}) {
    const stopped = this.containers.filter(({ code }) => code === undefined).reverse();
    for (const each of stopped) if (each.kill('SIGTERM')) await each.ended;
    if (volumes) this.volume = mkdtempSync(this.world.path('volume-'));
    return stopped.map(({ name, code }) => `${name} ${code}`).sort();
  }
}
