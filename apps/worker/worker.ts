import { type Service, serveCrawls } from '../../libs/control/index.ts';
import { Load } from '../../libs/control/worker/load.ts';
import { runSession } from '../../libs/control/worker/session.ts';

/** Takes turns at the hosts of one crawl, or of all on a Redis. */
export function runWorker(service: Omit<Service, 'serve'>, concurrency: number): Promise<void> {
  const load = new Load(concurrency);
  const { signal } = service;
  return serveCrawls({ ...service, serve: (crawl, folder, log) => runSession({ crawl, folder, log, load, signal }) });
}
