import { LRUCache } from 'lru-cache';
import { ChainCompleter } from './chain-completer.ts';
import { withoutBrackets } from './connector.ts';
import { DnsResolver } from './dns.ts';
import { type FetcherState, FetchTask } from './fetch-task.ts';
import type { FetchFailure, Request, Response } from './messages.ts';
import { ConnectionPool } from './pool.ts';
import { TlsSessions } from './tls-sessions.ts';

export interface FetcherSettings {
  /** Name servers, as ADDRESS[:PORT], in place of the system's. */
  readonly dns?: readonly string[];
  readonly maxIdleSockets?: number;
}

export interface Fetcher {
  /** Makes one request and follows no redirect. Never rejects. */
  fetch(request: Request): Promise<Response | FetchFailure>;
  /** The first address that a direct fetch would try, if the guard allows it. Undefined if there is none. */
  addressOf(host: string): Promise<string | undefined>;
  /** Aborts the requests in flight and closes every socket. */
  close(): Promise<void>;
}

const MAX_HTTP2_ORIGINS = 1000;

export function createFetcher({ dns = [], maxIdleSockets = 2048 }: FetcherSettings = {}): Fetcher {
  const resolver = new DnsResolver(dns);
  const pool = new ConnectionPool(maxIdleSockets);
  const chains = new ChainCompleter((request) => fetcher.fetch(request));
  const state: FetcherState = {
    resolver,
    pool,
    chains,
    sessions: new TlsSessions(),
    http2Origins: new LRUCache({ max: MAX_HTTP2_ORIGINS }),
  };
  const inFlight = new Set<FetchTask>();
  let closed = false;
  const fetcher: Fetcher = {
    async fetch(request) {
      if (closed || request.signal?.aborted) return { kind: 'failure', reason: 'aborted', detail: 'aborted', ms: 0 };
      const task = new FetchTask(request, state);
      inFlight.add(task);
      const result = await task.run();
      inFlight.delete(task);
      return result;
    },
    async addressOf(host) {
      const addresses = await resolver.resolve(withoutBrackets(host)).catch(() => []);
      return addresses[0];
    },
    async close() {
      closed = true;
      for (const task of inFlight) task.abort();
      pool.close();
      resolver.close();
    },
  };
  return fetcher;
}
