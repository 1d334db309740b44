import { type BrowserSettings, MACHINE_OPTIONS } from '../../libs/config/index.ts';
import type { Service } from '../../libs/control/index.ts';
import { type SetUpCrawl, serveAsWorker } from '../../libs/control/worker/index.ts';
import { openRenderer, type Renderer, setUpCrawl } from '../../libs/extensions/index.ts';
import { LoginStore, RenderStore, RobotsStore } from '../../libs/frontier/index.ts';

/** Sets a crawl up with the variables and the plug-ins of this process. */
const setUpWith =
  (renderer?: Renderer): SetUpCrawl =>
  (settings, { crawl, log }) =>
    setUpCrawl(settings, {
      variables: process.env,
      directory: process.cwd(),
      sessions: new LoginStore(crawl.partitions),
      rendering: { renderer, store: new RenderStore(crawl.partitions), robots: new RobotsStore(crawl.partitions) },
      warn: (message) => log.warn(message),
    });

export function runWorker(service: Service, concurrency: number): Promise<void> {
  return serveAsWorker(service, concurrency, setUpWith());
}

/** A worker with a browser. It does not start unless the browser does. */
export async function runRenderer(
  service: Service,
  concurrency: number,
  machine: Partial<BrowserSettings>,
): Promise<void> {
  const { browser, tabs = MACHINE_OPTIONS.tabs.default } = machine;
  const warn = (message: string): void => service.log.warn(message);
  const renderer = await openRenderer({ browser, tabs }, { variables: process.env, warn });
  try {
    await renderer.start();
    await serveAsWorker(service, concurrency, setUpWith(renderer), tabs);
  } finally {
    await renderer.close();
  }
}
