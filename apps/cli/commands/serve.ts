import { availableParallelism } from 'node:os';
import { onAbort, UsageError, unlessAborted } from '../../../libs/base/index.ts';
import { checkName, usesBrowser } from '../../../libs/config/index.ts';
import { reportOutages, Supervisor } from '../../../libs/control/coordinator/index.ts';
import type { Service } from '../../../libs/control/index.ts';
import { privateUrl } from '../../../libs/control/index.ts';
import { connectRedis } from '../../../libs/frontier/index.ts';
import { checkOpenSearch } from '../../../libs/search/engine/index.ts';
import { CrawlFolder } from '../../../libs/storage/index.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import { type HealthCheck, isWorkingOrIdle, reachesRedis, showHealth } from '../health.ts';
import { stopOnSignals } from '../signals.ts';

type Serve = (service: Service, url: string) => Promise<unknown>;

/** With no shared Redis, a named crawl may be one that `weft crawl` runs in another terminal. */
async function serve(
  { args: [given], machine, log }: CommandContext,
  check: HealthCheck,
  run: Serve,
): Promise<undefined> {
  const stop = stopOnSignals(machine.grace, log);
  const name = given === undefined ? undefined : checkName(given);
  const folder = name && !machine.redis ? await CrawlFolder.find(machine.data, name) : undefined;
  const url = machine.redis ?? (folder && (await privateUrl(folder)));
  if (!url) throw new UsageError('This needs the Redis of a coordinator. Give --redis URL, or use weft crawl.');
  const redis = await connectRedis(url, { outlastsOutages: true });
  reportOutages(redis, log);
  const service = { redis, name, data: machine.data, log, signal: stop.gently };
  const healthFile = process.env.WEFT_HEALTH_FILE?.trim();
  if (healthFile) await showHealth(healthFile, service, check);
  await unlessAborted(stop.now, run(service, url));
  return undefined;
}

export const worker: CommandAction = (context) => {
  const { workers = 1, concurrency, logLevel } = context.machine;
  const check: HealthCheck = (service) => isWorkingOrIdle(service, workers === 1 ? process.pid : undefined);
  return serve(context, check, async (service, redis) => {
    if (workers === 1) return (await import('../../worker/worker.ts')).runWorker(service, concurrency);
    const supervisor = new Supervisor(service.log);
    const children = Array.from({ length: workers }, () => supervisor.spawn('worker'));
    supervisor.assign({
      redis,
      data: service.data,
      name: service.name,
      outlastsCrawl: false,
      concurrency,
      threads: 1,
      logLevel,
    });
    onAbort(service.signal, () => void supervisor.stop());
    return Promise.race([supervisor.failed, Promise.all(children)]);
  });
};

export const renderer: CommandAction = (context) => {
  const check: HealthCheck = (service) => isWorkingOrIdle(service, process.pid, usesBrowser);
  return serve(context, check, async (service) => {
    const { runRenderer } = await import('../../worker/worker.ts');
    return runRenderer(service, context.machine.concurrency, context.machine);
  });
};

export const indexer: CommandAction = (context) =>
  serve(context, reachesRedis, async (service) => {
    const { runIndexer } = await import('../../../libs/control/indexer/index.ts');
    const { workers: threads = availableParallelism(), opensearch } = context.machine;
    if (opensearch) await checkOpenSearch(opensearch, (message) => service.log.warn(message));
    return runIndexer(service, { threads, opensearch });
  });
