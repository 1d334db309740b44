// The entry of a supervisor's child process.
import { setPriority } from 'node:os';
import { pino } from 'pino';
import { UserError } from '../../libs/base/index.ts';
import type { Assignment, FromChild, ToChild } from '../../libs/control/coordinator/index.ts';
import type { Service } from '../../libs/control/index.ts';
import { connectRedis } from '../../libs/frontier/index.ts';
import { useAwsVariables } from '../../libs/storage/index.ts';

useAwsVariables(process.env);
const stop = new AbortController();
const assigned = new Promise<Assignment | undefined>((resolve) => {
  stop.signal.addEventListener('abort', () => resolve(undefined));
  process.on('message', (message: ToChild) => ('stop' in message ? stop.abort() : resolve(message.assignment)));
});
process.on('disconnect', () => process.exit(1));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
if (!process.connected) process.exit(1);

async function load(role: string | undefined): Promise<(service: Service, assignment: Assignment) => Promise<void>> {
  if (role === 'worker') {
    const { runWorker } = await import('../worker/worker.ts');
    return (service, { concurrency, outlastsCrawl }) => runWorker({ ...service, outlastsCrawl }, concurrency);
  }
  const { runIndexer } = await import('../../libs/control/indexer/index.ts');
  return (service, { threads }) => {
    // Fetching never waits for indexing, not for a core either.
    try {
      setPriority(10);
    } catch {}
    return runIndexer(service, threads);
  };
}

try {
  const run = await load(process.argv[2]);
  process.send?.({ loaded: true } satisfies FromChild);
  const assignment = await assigned;
  if (assignment) {
    const { data, name, logLevel: level } = assignment;
    const log = pino(
      { level, base: null, timestamp: false, formatters: { level: (word) => ({ level: word }) } },
      process.stderr,
    );
    const redis = await connectRedis(assignment.redis, { outlastsOutages: true }).catch((error: unknown) => {
      // The parent has reached this Redis, so it is only away; the next child will try again.
      log.debug(String(error));
      process.exit(1);
    });
    await run({ redis, data, name, log, signal: stop.signal }, assignment);
  }
  process.exit(0);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  process.send?.({ error: error.message } satisfies FromChild, () => process.exit(1));
}
