import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, Connection } from './connection.ts';
import { connect, directRoute, type Link } from './connector.ts';
import { Resolver } from './dns.ts';
import { codeOf, Fault, type FetchFailure, longestTimerMs, type Request, type Response } from './messages.ts';
import { Pool } from './pool.ts';
import { isAlive, type ProxyServer, proxyFault, proxyServerOf } from './proxy.ts';
import { proxyRoute } from './proxy-route.ts';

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

/** What a site and a proxy that is out of order can both cause. */
const unclear = new Set<FetchFailure['reason']>(['timeout', 'connection-lost', 'bad-response']);

export function createFetcher({ dns = [], maxIdleSockets = 1024 }: FetcherSettings = {}): Fetcher {
  const resolver = new Resolver(dns);
  const pool = new Pool(maxIdleSockets);
  const inFlight = new Set<Exchange>();
  let closed = false;
  return {
    async fetch(request) {
      if (closed || request.signal?.aborted) return { kind: 'failure', reason: 'aborted', detail: 'aborted', ms: 0 };
      const exchange = new Exchange(request, resolver, pool);
      inFlight.add(exchange);
      const result = await exchange.run();
      inFlight.delete(exchange);
      return result;
    },
    async addressOf(host) {
      const addresses = await resolver.resolve(host.replace(/^\[|\]$/g, '')).catch(() => []);
      return addresses[0];
    },
    async close() {
      closed = true;
      for (const exchange of inFlight) exchange.abort();
      pool.close();
      resolver.close();
    },
  };
}

/** One request, from finding a connection to giving it back, under its deadline and its signal. */
class Exchange {
  readonly #request: Request;
  readonly #resolver: Resolver;
  readonly #pool: Pool;
  #proxy: ProxyServer | undefined;
  #startedAt = 0;
  #startMark = 0;
  #deadline: NodeJS.Timeout | undefined;
  #connection: Connection | undefined;
  /** Made only when there is no idle connection, since a controller is costly. */
  #waiting: AbortController | undefined;
  #stopped: Fault | undefined;
  #settle: (result: Answer | Fault) => void = () => {};

  constructor(request: Request, resolver: Resolver, pool: Pool) {
    this.#request = request;
    this.#resolver = resolver;
    this.#pool = pool;
  }

  async run(): Promise<Response | FetchFailure> {
    const { signal } = this.#request;
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', this.abort);
    this.#startClock();
    const result = await new Promise<Answer | Fault>((resolve) => {
      this.#settle = resolve;
      this.#ask().then(resolve, (error) => resolve(asFault(error)));
    });
    clearTimeout(this.#deadline);
    const ms = Math.round(performance.now() - this.#startMark);
    const final = result instanceof Fault ? await this.#blame(result) : result;
    signal?.removeEventListener('abort', this.abort);
    if (!(final instanceof Fault)) return Object.assign(final, { startedAt: this.#startedAt, ms });
    return {
      kind: 'failure',
      reason: final.reason,
      detail: final.message,
      ...(final.byProxy && { byProxy: true }),
      ms,
    };
  }

  async #blame(fault: Fault): Promise<Fault> {
    if (!this.#proxy || !unclear.has(fault.reason)) return fault;
    this.#waiting = new AbortController();
    const answers = await isAlive(this.#resolver, this.#proxy, this.#waiting);
    if (this.#stopped?.reason === 'aborted') return this.#stopped;
    return answers ? fault : proxyFault(this.#proxy, `does not answer as a proxy (${fault.message})`);
  }

  readonly abort = (): void => this.#stop(new Fault('aborted', 'aborted'));

  async #ask(): Promise<Answer | Fault> {
    const { method, insecure, allows, gapMs, proxy } = this.#request;
    const url = new URL(this.#request.url);
    if (url.protocol !== 'http:' && url.protocol !== 'https:') throw new Error('the URL is not http or https');
    if (proxy) this.#proxy = proxyServerOf(proxy);
    const origin = `${insecure ? 'insecure ' : ''}${url.origin}${proxy ? ` through ${proxy}` : ''}`;
    // A POST is never sent twice, so it takes no chance on an old connection.
    const idle = method === 'POST' ? undefined : this.#pool.take(origin, allows);
    if (idle) {
      const result = await this.#send(idle, url, origin);
      if (this.#stopped || !idle.seemsStale) return result;
    }
    this.#waiting = new AbortController();
    const { signal } = this.#waiting;
    if (idle) {
      clearTimeout(this.#deadline);
      if (gapMs) await sleep(gapMs + 1, undefined, { signal });
      this.#startClock();
    }
    const route = this.#proxy ? proxyRoute(this.#resolver, this.#proxy, this.#request) : directRoute(this.#resolver);
    return this.#send(openConnection(await connect(route, url, this.#request, signal), this.#pool), url, origin);
  }

  async #send(connection: Connection, url: URL, origin: string): Promise<Answer | Fault> {
    this.#connection = connection;
    if (this.#request.isWanted?.() === false) this.abort();
    const result = this.#stopped ?? (await connection.send(url, this.#request));
    this.#connection = undefined;
    if (connection.isOpen && !this.#stopped) this.#pool.put(origin, connection);
    else connection.close();
    return result;
  }

  #startClock(): void {
    this.#startedAt = Date.now();
    this.#startMark = performance.now();
    this.#deadline = setTimeout(() => this.#expire(), Math.min(this.#request.timeoutMs, longestTimerMs));
  }

  #expire(): void {
    const missing = this.#connection ? 'response' : 'connection';
    const fault = new Fault('timeout', `no ${missing} within ${this.#request.timeoutMs} ms`);
    if (this.#connection) this.#connection.expire(fault);
    else this.#stop(fault);
  }

  #stop(fault: Fault): void {
    this.#stopped = fault;
    this.#settle(fault);
    this.#waiting?.abort(fault);
    this.#connection?.close();
  }
}

/** Apart from Exchange, so that a connection's callback does not keep its first request alive. */
function openConnection(link: Link, pool: Pool): Connection {
  const connection: Connection = new Connection(link, () => pool.forget(connection));
  return connection;
}

function asFault(error: unknown): Fault {
  return error instanceof Fault
    ? error
    : new Fault('connection-failed', `the request cannot be sent: ${codeOf(error)}`);
}
