import { usesBrowser } from '../../config/index.ts';
import { type Service, serveCrawls } from '../serve.ts';
import { Load } from './load.ts';
import { runSession, type SetUpCrawl } from './session.ts';

export type { SetUpCrawl };

/** Takes turns at the hosts of one crawl, or of all on a Redis. With `tabs` it is a renderer. */
export function serveAsWorker(service: Service, concurrency: number, setUp: SetUpCrawl, tabs?: number): Promise<void> {
  const load = new Load(concurrency);
  const { signal, onProgress } = service;
  return serveCrawls(service, {
    passesOver: (settings) => tabs !== undefined && !usesBrowser(settings),
    serve: (served) => runSession({ ...served, load, setUp, tabs, signal, onProgress }),
  });
}
