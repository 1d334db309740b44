// A container's health check needs no port: a process shows that it is well by keeping a file fresh.
import { rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { codeOf, messageOf, sleep, UserError, unlessAborted } from '../../libs/base/index.ts';
import { type Settings, settingsOf } from '../../libs/config/index.ts';
import { crawlHandle, type Service } from '../../libs/control/index.ts';
import { findCrawl, listCrawls } from '../../libs/frontier/index.ts';

const BEAT_MS = 2000;
const ANSWER_MS = 5000;

type Watched = Pick<Service, 'redis' | 'name' | 'signal'>;
export type HealthCheck = (service: Watched) => Promise<boolean>;

export const reachesRedis: HealthCheck = async ({ redis }) => (await redis.ping()) === 'PONG';

/** Whether a worker is registered with a crawl, or has none to serve. With no `pid`, any of this machine's counts. */
export async function isWorkingOrIdle(
  { redis, name }: Watched,
  pid: number | undefined,
  serves?: (settings: Settings) => boolean,
): Promise<boolean> {
  let isIdle = true;
  for (const crawlName of name === undefined ? await listCrawls(redis) : [name]) {
    const found = await findCrawl(redis, crawlName);
    if (found?.state !== 'running' && found?.state !== 'paused') continue;
    const crawl = crawlHandle(redis, found);
    if (serves && !serves(settingsOf((await crawl.inspection.snapshot()).options))) continue;
    isIdle = false;
    const processes = await crawl.processes.alive();
    const here = processes.filter(({ role, machine }) => role === 'worker' && machine === hostname());
    if (here.some((worker) => pid === undefined || worker.pid === pid)) return true;
  }
  return isIdle;
}

/** It has a deadline, since a command to Redis waits for as long as Redis is away. */
async function passes(check: HealthCheck, service: Watched): Promise<boolean> {
  if (service.redis.status !== 'ready') return false;
  const answer = check(service).catch(() => false);
  return (await unlessAborted(AbortSignal.timeout(ANSWER_MS), answer)) === true;
}

/** Rewrites the file while the check passes, and removes it otherwise. A process that hangs lets it go stale. */
export async function showHealth(file: string, service: Watched, check: HealthCheck): Promise<void> {
  const show = (isHealthy: boolean): Promise<void> =>
    isHealthy ? writeFile(file, `${new Date().toISOString()}\n`) : rm(file, { force: true });
  await show(true).catch((error: unknown) => {
    throw new UserError(`Cannot write to ${file} (${codeOf(error) ?? messageOf(error)}). Correct WEFT_HEALTH_FILE.`);
  });
  const keepFresh = async (): Promise<void> => {
    while (!service.signal.aborted) {
      // A full disk shows as a stale file, and must not end the work.
      await show(await passes(check, service)).catch(() => {});
      await sleep(BEAT_MS, service.signal);
    }
  };
  void keepFresh();
}
