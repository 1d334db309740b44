// Set-up runs before anything is installed, so it uses Node alone. It talks on standard error only.
import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Its message names the cause and the fix. */
export class SetupError extends Error {}

export const say = (line) => process.stderr.write(`weft: ${line}\n`);

/** Ends the process with one line, if the fault is one that the user can mend. */
export function fail(error) {
  if (!(error instanceof SetupError || error.syscall)) throw error;
  say(error.message);
  process.exit(1);
}

export function which(program, directories = (process.env.PATH ?? '').split(delimiter)) {
  const isProgram = (path) => {
    try {
      return accessSync(path, constants.X_OK) === undefined;
    } catch {
      return false;
    }
  };
  return directories.map((directory) => join(directory, program)).find(isProgram);
}

/** True if it succeeded. Standard input and output are left to the command that set-up runs ahead of. */
export function run([program, ...args], env = {}) {
  const options = { cwd: root, stdio: ['ignore', 2, 2], env: { ...process.env, ...env } };
  return spawnSync(program, args, options).status === 0;
}

export function outputOf([program, ...args]) {
  return spawnSync(program, args, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } }).stdout ?? '';
}

/** False where there is no terminal to ask on. */
export async function agrees(question) {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`weft: ${question} [y/N] `), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
