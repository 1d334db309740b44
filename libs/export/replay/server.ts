import { createServer } from 'node:http';
import { listen } from '../../base/listen/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { Replay, type ReplaySetup } from './replay.ts';

const LOOPBACK = '127.0.0.1';
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1)(:\d+)?$/i;
const MAX_LABEL = 24;

export interface ReplayServer {
  /** Where a browser on this machine finds it. */
  readonly url: string;
  close(): Promise<void>;
}

const labelOf = ({ name }: CrawlFolder): string =>
  name
    .toLowerCase()
    .slice(0, MAX_LABEL)
    .match(/[a-z\d]+/g)
    ?.join('-') ?? 'weft';

/** Serves a crawl on loopback, at the first of the ports that is free. 0 is any. */
export async function serveReplay(
  folder: CrawlFolder,
  ports: readonly number[],
  setup: Omit<ReplaySetup, 'label'>,
): Promise<ReplayServer> {
  const replay = await Replay.open(folder, { ...setup, label: labelOf(folder) });
  const server = createServer((request, response) => {
    if (replay.takes(request)) return void replay.answer(request, response);
    // Any other name may be a stranger's that points here.
    const [isLoopback, port = ''] = LOOPBACK_HOST.exec(request.headers.host ?? '') ?? [];
    response.writeHead(isLoopback ? 302 : 403, { location: `http://${replay.domain}${port}/` });
    response.end(`This replay is at http://${replay.domain}${port}/\n`);
  });
  const port = await listen(server, LOOPBACK, ports, (trouble) => `The replay ${trouble}. Give another --port.`);
  return {
    url: `http://${replay.domain}:${port}/`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
