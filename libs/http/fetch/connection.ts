import { errors } from 'undici';
import { Spool, type SpoolFile } from '../../base/bytes/index.ts';
import { messageOf } from '../../base/index.ts';
import { ACCEPT_ENCODING } from '../coding/index.ts';
import type { OpenSocket } from './connector.ts';
import { Http1Transport } from './http1.ts';
import { Http2Transport } from './http2.ts';
import { FetchError, type Request, type Response } from './messages.ts';
import { headForArchive } from './tidy-head.ts';
import type { OutgoingRequest, ReceivedHead, Transport } from './transport.ts';

const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

export type SendResult = Omit<Response, 'startedAt' | 'ms'> | FetchError;

interface PendingResponse {
  readonly resolve: (result: SendResult) => void;
  readonly body: Spool;
  readonly maxBodySize: number;
  head?: ReceivedHead | undefined;
}

/** One socket and its undici client, for one request at a time. It never reconnects, so its address stays true. */
export class Connection {
  readonly guardedAddresses: OpenSocket['guardedAddresses'];
  /** True when the last request met what a server leaves of a connection it gave up: a close, stray bytes or a 408. */
  seemsStale = false;
  private readonly opened: OpenSocket;
  private readonly transport: Transport;
  private pending: PendingResponse | undefined;

  constructor(opened: OpenSocket, onClose: () => void) {
    this.guardedAddresses = opened.guardedAddresses;
    this.opened = opened;
    this.transport =
      opened.alpnProtocol === 'h2' ? new Http2Transport(opened, onClose) : new Http1Transport(opened, onClose);
  }

  get isOpen(): boolean {
    return this.transport.isOpen;
  }

  /** Never rejects. Only a whole response leaves the connection open. */
  send(url: URL, request: Request): Promise<SendResult> {
    return new Promise((resolve) => {
      const { transport } = this;
      const pending: PendingResponse = { resolve, body: new Spool(request.spooler), maxBodySize: request.maxBodySize };
      this.pending = pending;
      const outgoing = transport.begin(outgoingRequest(url, request));
      transport.client.dispatch(outgoing, {
        // undici knows a handler of this kind by this method.
        onRequestStart: () => {},
        onResponseStart: (_controller, status, headers) => {
          pending.head = transport.receiveHead(outgoing, status, headers);
        },
        onResponseData: (_controller, chunk) => {
          if (this.pending === pending) this.receive(pending, chunk);
        },
        onResponseEnd: () => this.finish(transport.wasCutOff(pending.body.length) ? 'disconnect' : null),
        onResponseError: (_controller, error) => this.finish('disconnect', this.toFetchError(error)),
      });
    });
  }

  /** Ends the request at its deadline, with as much of the response as has come. */
  expire(error: FetchError): void {
    this.finish('time', error);
  }

  close(): void {
    this.transport.close();
  }

  private receive(pending: PendingResponse, chunk: Buffer): void {
    const room = pending.maxBodySize - pending.body.length;
    try {
      pending.body.add(chunk.length > room ? chunk.subarray(0, room) : chunk);
      if (chunk.length > room) this.finish('length');
    } catch (error) {
      // A body that this machine cannot keep is no fault of the site.
      pending.head = undefined;
      this.finish('length', new FetchError('aborted', messageOf(error)));
    }
  }

  private toFetchError(error: Error): FetchError {
    if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError) {
      return new FetchError('connection-failed', `the request cannot be sent: ${error.message}`);
    }
    if (this.transport.failure) return this.transport.failure;
    if (error instanceof errors.HTTPParserError) return new FetchError('bad-response', error.message);
    const when = this.transport.hasResponseBegun ? 'within the headers' : 'without an answer';
    return new FetchError('connection-lost', `the server closed the connection ${when}`);
  }

  private finish(truncated: Response['truncated'], error?: FetchError): void {
    const { pending, transport } = this;
    if (!pending) return;
    this.pending = undefined;
    const { head, body, resolve } = pending;
    const isLost = truncated === 'disconnect' && error?.reason !== 'connection-failed';
    this.seemsStale = head?.status === 408 || (isLost && !transport.hasResponseBegun);
    if (truncated || this.seemsStale) this.close();
    transport.end();
    if (head) resolve(this.opened.forwardProxy?.errorIn(head) ?? this.response(head, body.bytes(), truncated));
    else resolve(error ?? new FetchError('bad-response', 'the answer is not HTTP'));
  }

  private response(received: ReceivedHead, body: Buffer | SpoolFile, truncated: Response['truncated']): SendResult {
    const { status, headers, requestHead, lines, protocol } = received;
    const head = headForArchive(lines, body.length);
    const { address } = this.opened;
    return { kind: 'response', status, headers, requestHead, head, body, truncated, address, protocol };
  }
}

function outgoingRequest(url: URL, { method = 'GET', headers, body }: Request): OutgoingRequest {
  const sent: Record<string, string> = { host: url.host };
  for (const [name, value] of Object.entries(headers)) {
    // Text that latin1 cannot hold is sent as UTF-8.
    sent[name] = /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString('latin1') : value;
  }
  sent.accept ??= ACCEPT;
  sent['accept-encoding'] ??= ACCEPT_ENCODING;
  return { method, path: targetOf(url), headers: sent, body: body ?? null };
}

/** Path and query as written, a bare `?` included. */
function targetOf({ href, protocol }: URL): string {
  const fragment = href.indexOf('#');
  return href.slice(href.indexOf('/', `${protocol}//`.length), fragment < 0 ? undefined : fragment);
}
