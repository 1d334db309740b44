import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root, SetupError, say } from './shell.mjs';

export { setUpBrowser } from './browser.mjs';
export { build } from './build.mjs';
export { dependencies } from './dependencies.mjs';
export { pathWithRedis, redis } from './redis.mjs';
export { fail, say } from './shell.mjs';

/** A link to its holder's process id, since a link and its text are made in one step. */
const LOCK = join(root, '.tools', 'setup.lock');

function tryLock() {
  try {
    symlinkSync(String(process.pid), LOCK);
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  try {
    const holder = Number(readlinkSync(LOCK));
    if (holder === process.pid) return true;
    process.kill(holder, 0);
    return false;
  } catch (error) {
    if (error.code === 'ESRCH') rmSync(LOCK, { force: true });
    return ['ESRCH', 'ENOENT'].includes(error.code) && tryLock();
  }
}

function checkNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return;
  throw new SetupError(`This is Node ${process.versions.node}. Weft needs Node 20.19 or later.`);
}

/** Performs the steps that are not done. Commands that start together take turns. */
export async function setUp(steps) {
  checkNode();
  if (steps.every((step) => step.isDone())) return;
  mkdirSync(join(root, '.tools'), { recursive: true });
  for (let tries = 0; !tryLock(); tries++) {
    if (tries === 0) say(`Waiting for another set-up. If none is running, remove ${LOCK}`);
    await sleep(100);
  }
  try {
    for (const step of steps) if (!step.isDone()) await step.perform();
  } finally {
    rmSync(LOCK, { force: true });
  }
}
