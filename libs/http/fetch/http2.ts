import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { Client } from 'undici';
import type { OpenSocket } from './connector.ts';
import { joinHead } from './tidy-head.ts';
import type { OutgoingRequest, ReceivedHead, Transport } from './transport.ts';
import { clientOver, headerMap, IDLE_MS, type ParsedHeaders } from './undici-client.ts';

/** Headers about an HTTP/1 connection, which HTTP/2 forbids. */
const CONNECTION_HEADERS = new Set(['connection', 'http2-settings', 'proxy-connection', 'te']);

/** HTTP/2. Its heads are binary, so the archive gets them written out as HTTP/1.1, which every WARC reader knows. */
export class Http2Transport implements Transport {
  readonly client: Client;
  readonly failure = undefined;
  hasResponseBegun = false;
  private readonly socket: Socket;
  private promisedLength = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor({ socket }: OpenSocket, onClose: () => void) {
    this.socket = socket.on('close', onClose).on('close', () => clearTimeout(this.idleTimer));
    // undici throws an uncaught TypeError if the socket of an HTTP/2 session closes without an error.
    socket.prependListener('close', () => socket.emit('error', new Error('the connection is closed')));
    this.client = clientOver(socket, 'https:');
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  begin(request: OutgoingRequest): OutgoingRequest {
    clearTimeout(this.idleTimer);
    const allowed = Object.entries(request.headers).filter(([name]) => !CONNECTION_HEADERS.has(name));
    return { ...request, headers: Object.fromEntries(allowed) };
  }

  receiveHead(request: OutgoingRequest, status: number, parsed: ParsedHeaders): ReceivedHead {
    this.hasResponseBegun = true;
    const headers = headerMap(parsed, asSent);
    const hasBody = request.method !== 'HEAD' && status !== 204 && status !== 304;
    this.promisedLength = hasBody ? Number(headers.get('content-length')?.[0] ?? 0) : 0;
    const fields = [...headers].flatMap(([name, values]) => values.map((value) => `${name}: ${value}`));
    const lines = { statusLine: `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`, fields };
    return { status, headers, requestHead: requestHeadOf(request), lines, protocol: 'h2' };
  }

  /** undici reports a stream that the server cancelled as complete. */
  wasCutOff(bodyLength: number): boolean {
    return this.socket.destroyed || bodyLength < this.promisedLength;
  }

  /** undici closes idle connections only in HTTP/1. */
  end(): void {
    this.hasResponseBegun = false;
    if (this.isOpen) this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
  }

  close(): void {
    this.socket.destroy();
  }
}

/** Over HTTP/2, undici gives each byte of a value that is outside ASCII as the two bytes of its UTF-8. */
const asSent = (value: string): string => Buffer.from(value, 'latin1').toString();

function requestHeadOf({ method, path, headers, body }: OutgoingRequest): Buffer {
  const sent = body ? { ...headers, 'content-length': body.length } : headers;
  const fields = Object.entries(sent).map(([name, value]) => `${name}: ${value}`);
  return joinHead(`${method} ${path} HTTP/1.1`, fields);
}
