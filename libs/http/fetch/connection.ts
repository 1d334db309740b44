import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type * as Undici from 'undici';
import { ACCEPT_ENCODING } from '../coding/index.ts';
import { Bytes } from './byte-buffer.ts';
import type { Link, Relay } from './connector.ts';
import { archivedHead } from './tidy-head.ts';
import { Fault, type Request, type Response } from './messages.ts';
import { Wire } from './tidy-socket.ts';

// The client alone loads in a quarter of the time that all of undici takes.
const Client: typeof Undici.Client = createRequire(import.meta.url)('undici/lib/dispatcher/client.js');

const idleMs = 15_000;
const accept = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

export type Answer = Omit<Response, 'startedAt' | 'ms'>;

/** One socket and its undici client, for one request at a time. It never reconnects, so its address stays true. */
export class Connection {
  readonly judged: Link['judged'];
  readonly #address: string;
  readonly #relay: Relay | undefined;
  readonly #wire: Wire;
  readonly #client: Undici.Client;
  #body = new Bytes();
  #seemsStale = false;
  #settle: ((result: Answer | Fault) => void) | undefined;

  constructor({ socket, address, judged, relay }: Link, onClose: () => void) {
    this.judged = judged;
    this.#address = address;
    this.#relay = relay;
    const wire = new Wire(socket, relay).on('close', onClose);
    this.#wire = wire;
    // The origin is never used: the socket is made, and every request names its host.
    this.#client = new Client('http://weft.invalid', {
      connect: (_options, done) =>
        queueMicrotask(() => (wire.isOpen ? done(null, wire as unknown as Socket) : done(new Error('closed'), null))),
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: idleMs,
    });
  }

  get isOpen(): boolean {
    return this.#wire.isOpen;
  }

  /** True when the last request met what a server leaves of a connection it gave up: a close, stray bytes or a 408. */
  get seemsStale(): boolean {
    return this.#seemsStale;
  }

  /** Never rejects. Only a whole response leaves the connection open. */
  send(url: URL, request: Request): Promise<Answer | Fault> {
    return new Promise((resolve) => {
      this.#settle = resolve;
      const { method = 'GET', body, maxBodySize } = request;
      this.#client.dispatch(
        { method, path: targetOf(url), headers: headersOf(url, request), body },
        {
          onRequestStart: () => {},
          onResponseData: (_controller, piece) => this.#gather(piece, maxBodySize),
          onResponseEnd: () =>
            this.#finish(this.#wire.fault && !this.#wire.transcript?.framing?.done ? 'disconnect' : null),
          onResponseError: (_controller, error) => this.#finish('disconnect', this.#faultOf(error)),
        },
      );
    });
  }

  /** Ends the request at its deadline, with as much of the response as has come. */
  expire(fault: Fault): void {
    this.#finish('time', fault);
  }

  close(): void {
    this.#wire.destroy();
  }

  #gather(piece: Buffer, limit: number): void {
    if (!this.#settle) return;
    const room = limit - this.#body.length;
    this.#body.add(piece.length > room ? piece.subarray(0, room) : piece);
    if (piece.length > room) this.#finish('length');
  }

  #faultOf(error: Error & { code?: string }): Fault {
    if (error.code === 'UND_ERR_INVALID_ARG' || error.code === 'UND_ERR_NOT_SUPPORTED') {
      return new Fault('connection-failed', `the request cannot be sent: ${error.message}`);
    }
    const when = this.#wire.transcript?.reader.hasBegun ? 'within the headers' : 'without an answer';
    return this.#wire.fault ?? new Fault('connection-lost', `the server closed the connection ${when}`);
  }

  #finish(truncated: Response['truncated'], fault?: Fault): void {
    const settle = this.#settle;
    if (!settle) return;
    const { transcript } = this.#wire;
    const body = this.#body.all();
    this.#settle = undefined;
    this.#wire.transcript = undefined;
    this.#body = new Bytes();
    const isLost = truncated === 'disconnect' && fault?.reason !== 'connection-failed';
    this.#seemsStale = transcript?.head?.status === 408 || (isLost && !transcript?.reader.hasBegun);
    if (truncated || this.#seemsStale) this.close();
    if (!transcript?.head) {
      settle(fault ?? new Fault('bad-response', 'the answer is not HTTP'));
      return;
    }
    const { head, requestHead } = transcript;
    settle(
      this.#relay?.faultIn(head) ?? {
        kind: 'response',
        status: head.status,
        headers: head.headers,
        requestHead,
        head: archivedHead(head, body.length),
        body,
        truncated,
        address: this.#address,
      },
    );
  }
}

/** Path and query as written, a bare `?` included. */
function targetOf({ href, protocol }: URL): string {
  const fragment = href.indexOf('#');
  return href.slice(href.indexOf('/', protocol.length + 2), fragment < 0 ? undefined : fragment);
}

function headersOf(url: URL, { headers }: Request): string[] {
  const list: string[] = [];
  for (const [name, value] of Object.entries(headers)) {
    list.push(name, /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString('latin1') : value);
  }
  if (headers.host === undefined) list.push('host', url.host);
  if (headers.accept === undefined) list.push('accept', accept);
  if (headers['accept-encoding'] === undefined) list.push('accept-encoding', ACCEPT_ENCODING);
  return list;
}
