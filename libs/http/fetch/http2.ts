import { STATUS_CODES } from 'node:http';
import type { Client } from 'undici';
import type { OpenSocket } from './connector.ts';
import { FrameWatcher } from './frame-watcher.ts';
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
  private readonly socket: FrameWatcher;
  private promisedLength = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor({ socket }: OpenSocket, onClose: () => void) {
    this.socket = new FrameWatcher(socket);
    this.socket.on('close', onClose).on('close', () => clearTimeout(this.idleTimer));
    this.client = clientOver(this.socket, 'https:');
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  begin(request: OutgoingRequest): OutgoingRequest {
    clearTimeout(this.idleTimer);
    this.socket.hasStreamEnded = false;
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

  wasCutOff(bodyLength: number): boolean {
    return !this.socket.hasStreamEnded || bodyLength < this.promisedLength;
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
