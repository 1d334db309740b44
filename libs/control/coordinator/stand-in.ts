// A crawl with --recrawl needs a coordinator for its schedule and its webhook. Where it has none, another process does
// that part.
import { sleep } from '../../base/index.ts';
import type { Variables } from '../../config/index.ts';
import type { CrawlState, ProcessStatus } from '../../frontier/index.ts';
import { noteCommittedLengths, noteEnding } from '../../storage/index.ts';
import { type ServedCrawl, type Service, serveCrawls } from '../serve.ts';
import { Monitor } from './monitor.ts';
import { Recrawling } from './recrawling.ts';
import { startWebhook } from './webhook.ts';

const LOOK_MS = 2000;

const coordinatorsAmong = (processes: readonly ProcessStatus[]): number =>
  processes.filter(({ role }) => role === 'coordinator').length;

/** Until the crawl halts, the signal fires or a coordinator comes. It never changes the crawl's state. */
async function standIn({ crawl, folder, log }: ServedCrawl, variables: Variables, signal: AbortSignal): Promise<void> {
  log.info(`${crawl.name} has no coordinator, so its revisits are planned here.`);
  await folder.keepHere();
  await noteEnding(folder, null);
  const relieved = new AbortController();
  const leaving = AbortSignal.any([signal, relieved.signal]);
  const monitor = new Monitor(crawl, folder, ({ processes }) => coordinatorsAmong(processes) > 1 && relieved.abort());
  const recrawling = new Recrawling(crawl, folder, log);
  const { options } = await crawl.inspection.snapshot();
  const webhook = await startWebhook({ crawl, folder, options }, { variables, log }, leaving);
  try {
    recrawling.start();
    const state = await Promise.race([monitor.untilHalted(leaving, { keepRunning: true }), recrawling.failed]);
    if (leaving.aborted || state === 'deleted') return;
    await recrawling.finish();
    if (state !== 'finished') return;
    await webhook?.end({ sendsRest: true });
    await noteCommittedLengths(folder);
    await noteEnding(folder, (await crawl.inspection.snapshot()).endedBy);
  } finally {
    relieved.abort();
    recrawling.close();
    await webhook?.end({ sendsRest: false });
    await monitor.leave();
  }
}

/** Serves every crawl on a shared Redis that has --recrawl and no coordinator, until the service's signal fires. */
export function standInForCoordinators(service: Service, variables: Variables): Promise<void> {
  const { signal } = service;
  async function serve(served: ServedCrawl): Promise<CrawlState> {
    const { processes, inspection } = served.crawl;
    // Read first, since the crawl may be deleted by the time that this returns.
    const { state } = await inspection.snapshot();
    if (coordinatorsAmong(await processes.alive()) === 0) await standIn(served, variables, signal);
    // Two that have relieved each other must not come back at the same instant.
    await sleep(LOOK_MS * Math.random(), signal);
    return state;
  }
  return serveCrawls(service, { isQuiet: true, passesOver: ({ recrawl }) => recrawl === 'off', serve });
}
