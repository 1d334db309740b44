import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './world.ts';

/** The variables of a newcomer's shell: none of Weft's, nor of the npm that runs the tests. */
export const plainEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(WEFT_|npm_|INIT_CWD|NODE_ENV)/.test(name))),
  PATH: process.env.PATH.split(':')
    .filter((directory) => !directory.includes('node_modules'))
    .join(':'),
  npm_config_prefer_offline: 'true',
};

/** Starts any program in a process group of its own, which ends with the test. */
export function launch(world, [program, ...args], { cwd = world.dir, env = {}, input = '' } = {}) {
  const child = spawn(program, args, { cwd, env: { ...plainEnv, ...env }, detached: true });
  const run = { pid: child.pid, stdout: '', stderr: '', code: undefined, kill: (signal) => child.kill(signal) };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
  child.stdin.on('error', () => {}).end(input);
  run.ended = once(child, 'close').then(([code, signal]) => Object.assign(run, { code: code ?? signal }));
  world.cleanups.push(async () => {
    if (run.code !== undefined) return;
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {}
    await run.ended;
  });
  return run;
}

/** Runs a program that must succeed. */
export async function succeed(world, command, options) {
  const run = await launch(world, command, options).ended;
  if (run.code !== 0) throw new Error(`${command.join(' ')} gave ${run.code}:\n${run.stdout}${run.stderr}`);
  return run;
}

/** Copies what a clone would hold, uncommitted changes included. */
export function copyCheckout(to, isWanted = (_file) => true) {
  const listed = execFileSync('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: root, encoding: 'utf8' });
  for (const file of listed.split('\0').filter((file) => file && isWanted(file) && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(to, file));
  }
  return to;
}
