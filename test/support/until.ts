import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `check` gives something truthy, and returns it. A check that throws counts as not yet. */
export async function until(check, { timeout = 60_000, every = 25 } = {}) {
  let lastError;
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(every)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      lastError = error;
    }
  }
  throw new Error(`Still not true after ${timeout} ms: ${check}`, { cause: lastError });
}
