// A plug-in that loops after an `await` cannot be interrupted, and would hold its process for ever. A thread ends the
// process instead, and the frontier finds the page as it finds any that kills workers.

import { writeSync } from 'node:fs';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import type { Watch } from '../../libs/plugins/index.ts';

const TICK_MS = 1000;
/** By then the process's leases are gone. Ticks are counted, not time, which also passes while a machine sleeps. */
const MAX_TICKS = 10;
const [PENDING, TICKS] = [0, 1];

let cells: Int32Array | undefined;

function start(): Int32Array {
  const shared = new Int32Array(new SharedArrayBuffer(8));
  new Worker(new URL(import.meta.url), { workerData: { watchdog: shared }, execArgv: [] }).unref();
  setInterval(() => Atomics.store(shared, TICKS, 0), TICK_MS).unref();
  return shared;
}

export const watch: Watch = (work) => {
  cells ??= start();
  const shared = cells;
  Atomics.add(shared, PENDING, 1);
  return work.finally(() => Atomics.sub(shared, PENDING, 1));
};

if (!isMainThread && workerData?.watchdog) {
  const shared: Int32Array = workerData.watchdog;
  setInterval(() => {
    if (Atomics.add(shared, TICKS, 1) < MAX_TICKS || Atomics.load(shared, PENDING) === 0) return;
    writeSync(2, `A plug-in has blocked this worker for ${MAX_TICKS} s, so the worker ends.\n`);
    process.kill(process.pid, 'SIGKILL');
  }, TICK_MS);
}
