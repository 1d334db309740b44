import { setPriority } from 'node:os';

/** Gives a process only the time that fetching leaves, where the system allows that. */
export function lowerPriority(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, 10);
  } catch {}
}
