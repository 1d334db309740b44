import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';

/** Whether a test has what it needs. Where it has not, it may be left out with a note, but never in CI. */
export function canRun(hasIt, lack) {
  if (hasIt) return true;
  if (process.env.CI === 'true') throw new Error(`${lack}, and CI skips nothing.`);
  process.stderr.write(`Skipped: ${lack}.\n`);
  return false;
}

/** Gives the world's crawls a small disk of their own. Undefined where this user may not mount one. */
export function mountDisk(world, megabytes) {
  const path = world.path('crawls');
  mkdirSync(path);
  const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', path]);
  if (!canRun(status === 0, 'This user cannot mount a tmpfs')) return undefined;
  world.cleanups.push(() => execFileSync('umount', ['-l', path]));
  const filler = `${path}/.filler`;
  return {
    /** Leaves `spare` bytes. It takes seconds on a large disk, in which the test's own servers must go on. */
    async fill(spare = 0) {
      const { bavail, bsize } = statfsSync(path);
      const args = ['-c', 'head -c "$0" /dev/zero > "$1"', String(bavail * bsize - spare), filler];
      await once(spawn('sh', args, { stdio: 'ignore' }), 'exit');
    },
    empty: () => rm(filler),
  };
}
