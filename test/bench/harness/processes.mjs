// Pins processes to cores, and measures a whole process tree through /proc.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';

const SAMPLE_MS = 100;
const LONGEST_RUN_MS = 30 * 60_000;
/** The unit of CPU time in /proc. */
const TICK_MS = 10;

export class BenchError extends Error {}

/** What must be undone if the harness is interrupted. */
const undos = new Set();
process.on('exit', () => {
  for (const undo of [...undos].reverse()) undo();
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

export async function inScratch(use) {
  const folder = mkdtempSync(join(tmpdir(), 'weft-bench-'));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  undos.add(remove);
  try {
    return await use(folder);
  } finally {
    undos.delete(remove);
    remove();
  }
}

/** Starts a process that does not outlive the harness. */
export function start([program, ...args], options, signal = 'SIGKILL') {
  const child = spawn(program, args, options);
  const kill = () => child.kill(signal);
  undos.add(kill);
  const ended = once(child, 'exit').finally(() => undos.delete(kill));
  return Object.assign(child, { ended, stop: () => kill() && ended });
}

let crawlerCore;

/** The harness, and so each site that it starts, takes the first core that it may use. Crawlers get the last. */
export function pinHarness() {
  const { stdout } = spawnSync('taskset', ['-cp', String(process.pid)], { encoding: 'utf8' });
  const cores = stdout?.split(':').at(-1).match(/\d+/g) ?? [];
  if (cores.length < 2) throw new BenchError('The benchmark needs Linux, taskset and two cores.');
  execFileSync('taskset', ['-acp', cores[0], String(process.pid)]);
  crawlerCore = cores.at(-1);
}

export const describeMachine = () =>
  `${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}`;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function statOf(pid) {
  const fields = read(pid, 'stat').split(') ').at(-1).split(' ').map(Number);
  const ms = (at) => (fields[at] + fields[at + 1]) * TICK_MS;
  return { parent: String(fields[1]), ownMs: ms(11), reapedMs: ms(13) };
}

export const cpuMsOf = (pid) => statOf(pid).ownMs;

/** Gives a function that reads the memory of a process and its descendants, and their CPU time and Redis's. */
function samplerOf(root) {
  const isMember = new Map([[String(root), true]]);
  const ownMsByPid = new Map();
  return () => {
    const sample = { at: Date.now(), bytes: 0, workerBytes: 0, redisMs: 0 };
    for (const pid of readdirSync('/proc').filter((name) => /^\d/.test(name))) {
      if (!isMember.has(pid)) isMember.set(pid, isMember.get(statOf(pid).parent) ?? false);
      const kib = isMember.get(pid) && /^VmRSS:\s*(\d+)/m.exec(read(pid, 'status'))?.[1];
      if (!kib) continue;
      const command = read(pid, 'cmdline');
      const { ownMs, reapedMs } = statOf(pid);
      if (ownMs) ownMsByPid.set(pid, ownMs);
      sample.bytes += kib * 1024;
      if (command.endsWith('\0worker\0')) sample.workerBytes = Math.max(sample.workerBytes, kib * 1024);
      if (/^[^\0 ]*(redis|valkey)-server/.test(command)) sample.redisMs += ownMs + reapedMs;
    }
    return { ...sample, cpuMs: [...ownMsByPid.values()].reduce((sum, ms) => sum + ms, 0) };
  };
}

/** Runs a crawler on its core. The kernel adds the CPU time of a tree that has ended to the harness's account. */
export async function measure(command, { cwd, env }) {
  const log = join(cwd, 'output.log');
  const output = openSync(log, 'a');
  const [reapedBefore, startedAt] = [statOf('self').reapedMs, performance.now()];
  const child = start(['taskset', '-c', crawlerCore, ...command], { cwd, env, stdio: ['ignore', output, output] });
  closeSync(output);
  const [samples, sample] = [[], samplerOf(child.pid)];
  const sampling = setInterval(() => samples.push(sample()), SAMPLE_MS);
  const deadline = setTimeout(child.stop, LONGEST_RUN_MS);
  const [code, signal] = await child.ended;
  const seconds = (performance.now() - startedAt) / 1000;
  clearInterval(sampling);
  clearTimeout(deadline);
  // Chromium does not wait for all its processes, so only the samples have their time.
  const cpuMs = Math.max(statOf('self').reapedMs - reapedBefore, samples.at(-1)?.cpuMs ?? 0);
  return { code: code ?? signal, seconds, cpuMs, samples, output: readFileSync(log, 'utf8') };
}
