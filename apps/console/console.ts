import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { unlessAborted } from '../../libs/base/index.ts';
import { listen } from '../../libs/base/listen/index.ts';
import { createApp } from './app.ts';
import { Crawls } from './crawls.ts';
import { Exports } from './exports.ts';
import { History } from './history.ts';
import { Reader } from './reader/reader.ts';
import { Replays } from './replays.ts';
import { isLoopback } from './request-guards.ts';
import { Runs } from './runs.ts';
import type { ConsoleSetup } from './setup.ts';
import { keepRecrawlsGoing } from './stand-in.ts';
import { StorePolls } from './store-polls.ts';

/** How long a stop waits for Redis to hear that the console no longer stands in. */
const LEAVING_MS = 2000;

export interface Console {
  /** Where a browser on this machine finds it. It holds the token only if the console made that up. */
  readonly url: string;
  /** Stops the crawls that it runs: gently, until `now` fires. */
  close(now: AbortSignal): Promise<void>;
}

function urlOf(host: string, port: number): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}/`;
}

export async function openConsole(given: ConsoleSetup): Promise<Console> {
  const madeUp = given.token === undefined && !isLoopback(given.host) ? randomBytes(24).toString('hex') : undefined;
  const setup = { ...given, token: given.token ?? madeUp };
  const crawls = new Crawls(setup.machine);
  const runs = new Runs(setup, crawls);
  const history = new History(crawls);
  const reader = new Reader();
  const exports = new Exports();
  const replays = new Replays(setup.log);
  const app = createApp({ setup, replays, crawls, runs, history, reader, exports, polls: new StorePolls(crawls) });
  // A wrong address is said at once. An outage later is only reported, on the page and by /healthz.
  await crawls.shared();
  const answer = getRequestListener(app.fetch);
  const server = createServer(
    (request, response) => replays.of(request)?.answer(request, response) ?? answer(request, response),
  );
  const port = await listen(
    server,
    setup.host,
    setup.ports,
    (trouble) => `The console ${trouble}. Give another --port or --host.`,
  );
  const closing = new AbortController();
  void history.record(closing.signal, (message) => setup.log.debug(message));
  const standingIn = keepRecrawlsGoing(setup, closing.signal);
  return {
    url: urlOf(setup.host, port) + (madeUp ? `#token=${madeUp}` : ''),
    async close(now) {
      closing.abort();
      server.close().closeAllConnections();
      reader.close();
      await Promise.all([
        runs.close(now),
        exports.close(),
        unlessAborted(AbortSignal.any([now, AbortSignal.timeout(LEAVING_MS)]), standingIn),
      ]);
      await unlessAborted(now, crawls.close());
    },
  };
}
