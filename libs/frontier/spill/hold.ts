import { randomUUID } from 'node:crypto';
import { LEASE_MS } from '../lease.ts';
import type { Scripts } from '../scripts.ts';

/** Does work during which no queue, or no failure, moves from Redis to a file. If its process dies, the hold runs out. */
export async function whileHeld<T>(scripts: Scripts, what: 'queues' | 'failures', work: () => Promise<T>): Promise<T> {
  const hold = { what, holder: randomUUID() };
  await scripts.run('hold', hold);
  const timer = setInterval(() => scripts.run('hold', hold).catch(() => {}), LEASE_MS / 4);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await scripts.ask((redis) => redis.zrem(scripts.keys.holds + what, hold.holder));
  }
}
