import type { Logger } from 'pino';
import { codeOf, Notifier, onAbort } from '../../base/index.ts';
import { type CrawlState, consumeQueue } from '../../frontier/index.ts';
import { IndexDiskError, type Indexer, openIndexer } from '../../search/indexing/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { StoreError, storeTroubleOf } from '../../storage/index.ts';
import { type CrawlHandle, Heartbeat, type Service, serveCrawls } from '../index.ts';

const BEAT_MS = 1000;
const RETRY_MS = 2000;

/** What indexing must wait out, or undefined for any other error. */
function troubleOf(error: unknown): string | undefined {
  const isDiskFull = error instanceof IndexDiskError || codeOf(error) === 'ENOSPC';
  return storeTroubleOf(error) ?? (isDiskFull ? 'The disk is too full for the index.' : undefined);
}

/** Sleeps on the index queue until the crawl halts. The offsets are the index's own, so a job only says "look". */
async function follow(
  crawl: CrawlHandle,
  catchUp: Indexer['catchUp'],
  attendance: Heartbeat,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const [beatBell, workBell, halt] = [new Notifier(), new Notifier(), new AbortController()];
  const unhook = onAbort(signal, () => halt.abort());
  for (const bell of [beatBell, workBell]) onAbort(halt.signal, bell.notify);
  let trouble: string | undefined;
  let idle: (() => void)[] = [];
  const consumer = consumeQueue(crawl.scripts.redis, crawl.name, 'index', 1, () => {
    workBell.notify();
    return new Promise((resolve) => (halt.signal.aborted ? resolve() : idle.push(resolve)));
  });
  const work = async (): Promise<void> => {
    while (!halt.signal.aborted) {
      const [isLast, jobs] = [!attendance.isOn, idle];
      idle = [];
      try {
        await catchUp({ signal: halt.signal });
        trouble = undefined;
        if (isLast && !attendance.isOn) return;
      } catch (error) {
        const wasWell = !trouble;
        trouble = troubleOf(error);
        if (!trouble) throw error;
        if (wasWell)
          log.warn(`${trouble} Indexing waits until ${storeTroubleOf(error) ? 'it works' : 'there is room'}.`);
      } finally {
        for (const done of jobs) done();
      }
      await workBell.wait(trouble ? RETRY_MS : 60_000);
    }
  };
  const beat = async (): Promise<void> => {
    for (await beatBell.wait(BEAT_MS); !halt.signal.aborted; await beatBell.wait(BEAT_MS)) {
      await attendance.beat({ trouble });
      if (attendance.state === 'finished') workBell.notify();
      else if (!attendance.isOn) return;
    }
  };
  attendance.listen(beatBell.notify);
  const loops = [work(), beat()].map((loop) => loop.finally(() => halt.abort()));
  await Promise.allSettled(loops);
  unhook();
  for (const done of idle) done();
  await consumer.close();
  await Promise.all(loops);
}

async function indexShift(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  log: Logger,
  threads: number,
  signal: AbortSignal,
): Promise<CrawlState> {
  await folder.s3?.check().catch((error: unknown) => {
    if (!(error instanceof StoreError && error.isAway)) throw error;
  });
  const attendance = new Heartbeat(crawl, 'indexer');
  await attendance.beat();
  let indexer: Indexer | undefined;
  // Opening writes too, so a full disk is waited out there as well.
  const catchUp: Indexer['catchUp'] = async (options) => {
    indexer ??= await openIndexer(folder, { threads });
    await indexer.catchUp(options);
  };
  try {
    if (attendance.state !== 'deleted') await follow(crawl, catchUp, attendance, log, signal);
    return attendance.state;
  } finally {
    await indexer?.close();
    await attendance.leave();
  }
}

/** Keeps the index of one crawl, or of all on a Redis, up with its page logs. */
export function runIndexer(service: Omit<Service, 'serve'>, threads: number): Promise<void> {
  return serveCrawls({
    ...service,
    servesFinished: true,
    passesOver: ({ noIndex }) => noIndex,
    serve: (crawl, folder, log) => indexShift(crawl, folder, log, threads, service.signal),
  });
}
