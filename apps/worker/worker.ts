import type { Service } from '../../libs/control/index.ts';
import { serveAsWorker } from '../../libs/control/worker/index.ts';
import { setUpCrawl } from '../../libs/extensions/index.ts';
import { LoginStore } from '../../libs/frontier/index.ts';

/** A worker, with the variables and the plug-ins of this process. */
export function runWorker(service: Service, concurrency: number): Promise<void> {
  return serveAsWorker(service, concurrency, (settings, { crawl, log }) =>
    setUpCrawl(settings, {
      variables: process.env,
      directory: process.cwd(),
      sessions: new LoginStore(crawl.scripts),
      warn: (message) => log.warn(message),
    }),
  );
}
