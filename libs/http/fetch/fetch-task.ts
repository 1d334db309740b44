import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LRUCache } from 'lru-cache';
import type { ChainCompleter } from './chain-completer.ts';
import { Connection, type SendResult } from './connection.ts';
import { connect, directRoute, type OpenSocket } from './connector.ts';
import type { DnsResolver } from './dns.ts';
import {
  describeError,
  FetchError,
  type FetchFailure,
  LONGEST_TIMER_MS,
  type Request,
  type Response,
} from './messages.ts';
import type { ConnectionPool } from './pool.ts';
import { type ProxyServer, proxyError, proxyResponds, proxyServerOf } from './proxy.ts';
import { proxyRoute } from './proxy-route.ts';
import { ProtocolRefusedError } from './tls.ts';
import type { TlsSessions } from './tls-sessions.ts';

/** What the requests of one fetcher share. */
export interface FetcherState {
  readonly resolver: DnsResolver;
  readonly pool: ConnectionPool;
  readonly chains: ChainCompleter;
  readonly sessions: TlsSessions;
  /** Origins that were found to speak only HTTP/2. */
  readonly http2Origins: LRUCache<string, true>;
}

/** Failures that a site and a broken proxy can both cause. */
const AMBIGUOUS_REASONS = new Set<FetchFailure['reason']>(['timeout', 'connection-lost', 'bad-response']);

const ignore = (): void => {};

/** One request, from finding a connection to giving it back, under its deadline and its signal. */
export class FetchTask {
  private readonly request: Request;
  private readonly state: FetcherState;
  private proxy: ProxyServer | undefined;
  private startedAt = 0;
  private startMark = 0;
  private deadline: NodeJS.Timeout | undefined;
  private connection: Connection | undefined;
  /** Cancels connecting. It is made only when there is no idle connection, since a controller is costly. */
  private connecting: AbortController | undefined;
  private stoppedBy: FetchError | undefined;
  private settle: (result: SendResult) => void = ignore;

  constructor(request: Request, state: FetcherState) {
    this.request = request;
    this.state = state;
  }

  async run(): Promise<Response | FetchFailure> {
    const { signal } = this.request;
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', this.abort);
    this.startClock();
    const result = await new Promise<SendResult>((resolve) => {
      this.settle = resolve;
      this.fetch().then(resolve, (error) => resolve(asFetchError(error)));
    });
    // A Set's discarded tables keep their members until a full collection, so a task must not hold its response.
    this.settle = ignore;
    clearTimeout(this.deadline);
    const ms = Math.round(performance.now() - this.startMark);
    const final = result instanceof FetchError ? await this.blameSiteOrProxy(result) : result;
    signal?.removeEventListener('abort', this.abort);
    if (!(final instanceof FetchError)) return Object.assign(final, { startedAt: this.startedAt, ms });
    const { reason, message, byProxy } = final;
    return { kind: 'failure', reason, detail: message, ...(byProxy && { byProxy }), ms };
  }

  readonly abort = (): void => this.stop(new FetchError('aborted', 'aborted'));

  private async fetch(): Promise<SendResult> {
    const { method, allows, gapMs, proxy } = this.request;
    const url = new URL(this.request.url);
    if (url.protocol !== 'http:' && url.protocol !== 'https:') throw new Error('the URL is not http or https');
    if (proxy) this.proxy = proxyServerOf(proxy);
    // A POST is never sent twice, so it takes no chance on an old connection.
    const idle = method === 'POST' ? undefined : this.state.pool.take(this.poolKey(url), allows);
    if (idle) {
      const result = await this.send(idle, url);
      if (this.stoppedBy || !idle.seemsStale) return result;
    }
    this.connecting = new AbortController();
    const { signal } = this.connecting;
    if (idle) {
      clearTimeout(this.deadline);
      if (gapMs) await sleep(gapMs + 1, undefined, { signal });
      this.startClock();
    }
    return this.sendOnNewConnection(url, signal);
  }

  /** A server that is offered both protocols picks HTTP/2, so that is offered only where HTTP/1.1 was turned down. */
  private async sendOnNewConnection(url: URL, signal: AbortSignal): Promise<SendResult> {
    const { pool, http2Origins } = this.state;
    let opened: OpenSocket;
    try {
      opened = await this.open(url, http2Origins.has(url.origin), signal);
    } catch (error) {
      if (error instanceof ProtocolRefusedError) return this.sendOverHttp2(url, signal, error);
      throw error;
    }
    const connection = pooledConnection(opened, pool);
    const result = await this.send(connection, url);
    // Some HTTP/2 servers finish the handshake without naming a protocol, and then hang up or send their frames.
    const mayWantHttp2 = opened.alpnProtocol === false && connection.seemsStale && result instanceof FetchError;
    const maySendAgain = !this.stoppedBy && this.request.method !== 'POST';
    return mayWantHttp2 && maySendAgain ? this.sendOverHttp2(url, signal, result) : result;
  }

  /** Gives `http1Error`, and sends nothing, unless the server agrees to HTTP/2. */
  private async sendOverHttp2(url: URL, signal: AbortSignal, http1Error: FetchError): Promise<SendResult> {
    const opened = await this.open(url, true, signal);
    if (opened.alpnProtocol !== 'h2') {
      opened.socket.destroy();
      return http1Error;
    }
    this.state.http2Origins.set(url.origin, true);
    return this.send(pooledConnection(opened, this.state.pool), url);
  }

  private open(url: URL, offersHttp2: boolean, signal: AbortSignal): Promise<OpenSocket> {
    const { resolver, chains, sessions } = this.state;
    const { allows, insecure } = this.request;
    const route = this.proxy ? proxyRoute(resolver, this.proxy, this.request) : directRoute(resolver);
    return chains.connect(this.request, signal, (context) =>
      sessions.connect(this.poolKey(url), (resumption) =>
        connect(route, url, { allows, insecure, offersHttp2, context, signal, ...resumption }),
      ),
    );
  }

  private async send(connection: Connection, url: URL): Promise<SendResult> {
    this.connection = connection;
    if (this.request.isWanted?.() === false) this.abort();
    const result = this.stoppedBy ?? (await connection.send(url, this.request));
    this.connection = undefined;
    if (connection.isOpen && !this.stoppedBy) this.state.pool.put(this.poolKey(url), connection);
    else connection.close();
    return result;
  }

  /** Requests may share a connection or a TLS session only if they have the same key. */
  private poolKey(url: URL): string {
    const { insecure, proxy = '' } = this.request;
    return `${url.origin} ${insecure ? 'insecure' : 'verified'} ${proxy}`;
  }

  private async blameSiteOrProxy(error: FetchError): Promise<FetchError> {
    if (!this.proxy || !AMBIGUOUS_REASONS.has(error.reason)) return error;
    this.connecting = new AbortController();
    const responds = await proxyResponds(this.state.resolver, this.proxy, this.connecting);
    if (this.stoppedBy?.reason === 'aborted') return this.stoppedBy;
    return responds ? error : proxyError(this.proxy, `does not answer as a proxy (${error.message})`);
  }

  private startClock(): void {
    this.startedAt = Date.now();
    this.startMark = performance.now();
    this.deadline = setTimeout(() => this.expire(), Math.min(this.request.timeoutMs, LONGEST_TIMER_MS));
  }

  private expire(): void {
    const missing = this.connection ? 'response' : 'connection';
    const error = new FetchError('timeout', `no ${missing} within ${this.request.timeoutMs} ms`);
    if (this.connection) this.connection.expire(error);
    else this.stop(error);
  }

  private stop(error: FetchError): void {
    this.stoppedBy = error;
    this.settle(error);
    this.connecting?.abort(error);
    this.connection?.close();
  }
}

/** Outside the class, so that the connection's callback does not keep its first request in memory. */
function pooledConnection(opened: OpenSocket, pool: ConnectionPool): Connection {
  const connection: Connection = new Connection(opened, () => pool.forget(connection));
  return connection;
}

function asFetchError(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  return new FetchError('connection-failed', `the request cannot be sent: ${describeError(error)}`);
}
