// A plug-in that loops after an `await` cannot be interrupted, nor can every loop that V8 has optimised. A thread ends
// the process instead, and the frontier finds the page as it finds any that kills workers.

import { writeSync } from 'node:fs';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const TICK_MS = 1000;
/** By then the process's leases are gone. Ticks are counted, not time, which also passes while a machine sleeps. */
const MAX_TICKS = 10;

let isWatching = false;

export function startWatchdog(): void {
  if (isWatching) return;
  isWatching = true;
  const ticks = new Int32Array(new SharedArrayBuffer(4));
  new Worker(new URL(import.meta.url), { workerData: { ticks }, execArgv: [] }).unref();
  setInterval(() => Atomics.store(ticks, 0, 0), TICK_MS).unref();
}

if (!isMainThread && workerData?.ticks) {
  const ticks: Int32Array = workerData.ticks;
  setInterval(() => {
    if (Atomics.add(ticks, 0, 1) < MAX_TICKS) return;
    writeSync(2, `A plug-in has blocked this worker for ${MAX_TICKS} s, so the worker ends.\n`);
    process.kill(process.pid, 'SIGKILL');
  }, TICK_MS);
}
