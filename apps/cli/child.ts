// The entry of a supervisor's child process.
import { setPriority } from 'node:os';
import { type Logger, pino } from 'pino';
import { sleep, UserError } from '../../libs/base/index.ts';
import type { Assignment, FromChild, Stage, ToChild } from '../../libs/control/coordinator/index.ts';
import type { Service } from '../../libs/control/index.ts';
import { connectRedis, type RedisClient, RedisUnreachable } from '../../libs/frontier/index.ts';
import { useAwsVariables } from '../../libs/storage/index.ts';

const RECONNECT_MS = 500;

useAwsVariables(process.env);
const stop = new AbortController();
const assigned = new Promise<Assignment | undefined>((resolve) => {
  stop.signal.addEventListener('abort', () => resolve(undefined));
  process.on('message', (message: ToChild) => ('stop' in message ? stop.abort() : resolve(message.assignment)));
});
process.on('disconnect', () => process.exit(1));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
if (!process.connected) process.exit(1);

const reported = new Set<Stage>();

function report(stage: Stage): void {
  if (!reported.has(stage)) process.send?.({ reached: stage } satisfies FromChild);
  reported.add(stage);
}

/** The parent has reached this Redis, so it is only away. */
async function connect(url: string, log: Logger): Promise<RedisClient> {
  while (!stop.signal.aborted) {
    try {
      return await connectRedis(url, { outlastsOutages: true });
    } catch (error) {
      if (!(error instanceof RedisUnreachable)) throw error;
      log.debug(error.message);
      await sleep(RECONNECT_MS, stop.signal);
    }
  }
  process.exit(0);
}

async function load(role: string | undefined): Promise<(service: Service, assignment: Assignment) => Promise<void>> {
  if (role === 'worker') {
    const { runWorker } = await import('../worker/worker.ts');
    return (service, { concurrency, outlastsCrawl }) => runWorker({ ...service, outlastsCrawl }, concurrency);
  }
  if (role === 'renderer') {
    const { runRenderer } = await import('../worker/worker.ts');
    return (service, { concurrency, outlastsCrawl, browser, tabs }) =>
      runRenderer({ ...service, outlastsCrawl }, concurrency, { browser, tabs });
  }
  const { runIndexer } = await import('../../libs/control/indexer/index.ts');
  return (service, { threads, opensearch }) => {
    // Fetching never waits for indexing, not for a core either.
    try {
      setPriority(10);
    } catch {}
    return runIndexer(service, { threads, opensearch });
  };
}

try {
  const run = await load(process.argv[2]);
  report('loaded');
  const assignment = await assigned;
  if (assignment) {
    const { data, name, logLevel: level } = assignment;
    const log = pino(
      { level, base: null, timestamp: false, formatters: { level: (word) => ({ level: word }) } },
      process.stderr,
    );
    const redis = await connect(assignment.redis, log);
    await run({ redis, data, name, log, signal: stop.signal, onProgress: report }, assignment);
  }
  process.exit(0);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  process.send?.({ error: error.message } satisfies FromChild, () => process.exit(1));
}
