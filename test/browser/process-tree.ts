// Whole process trees, from /proc. Chromium starts processes from many threads, so they are found by their parents.
import { readdirSync, readFileSync } from 'node:fs';

/** Empty for a process that has just ended. */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** A process's `id` has its start time, and so is never another's. */
export function liveProcesses() {
  return readdirSync('/proc')
    .filter((name) => /^\d/.test(name))
    .flatMap((pid) => {
      const [state, parent, ...rest] = read(pid, 'stat').split(') ').at(-1).split(' ');
      if (!parent || state === 'Z') return [];
      return { id: `${pid} ${rest[17]}`, pid: Number(pid), parent: Number(parent), command: read(pid, 'cmdline') };
    });
}

/** The process and all below it. */
export const treeOf = (pid, all = liveProcesses()) => [
  ...all.filter((each) => each.pid === pid),
  ...all.filter(({ parent }) => parent === pid).flatMap((child) => treeOf(child.pid, all)),
];

/** Its proportional set size, in which a page that processes share counts once in all. */
export const megabytesOf = ({ pid }) =>
  (Number(/^Pss:\s*(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0) * 1024) / 1e6;
