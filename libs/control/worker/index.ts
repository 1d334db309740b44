import { type Service, serveCrawls } from '../serve.ts';
import { Load } from './load.ts';
import { runSession, type SetUpCrawl } from './session.ts';

/** Takes turns at the hosts of one crawl, or of all on a Redis. */
export function serveAsWorker(service: Service, concurrency: number, setUp: SetUpCrawl): Promise<void> {
  const load = new Load(concurrency);
  const { signal, onProgress } = service;
  return serveCrawls(service, { serve: (served) => runSession({ ...served, load, setUp, signal, onProgress }) });
}
