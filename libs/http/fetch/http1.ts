import type { Client } from 'undici';
import type { OpenSocket } from './connector.ts';
import type { FetchError } from './messages.ts';
import { TidySocket } from './tidy-socket.ts';
import type { OutgoingRequest, ReceivedHead, Transport } from './transport.ts';
import { clientOver, headerMap, type ParsedHeaders } from './undici-client.ts';

/** HTTP/1.0 and 1.1. The heads for the archive are those that crossed the socket. */
export class Http1Transport implements Transport {
  readonly client: Client;
  private readonly socket: TidySocket;

  constructor({ socket, forwardProxy }: OpenSocket, onClose: () => void) {
    this.socket = new TidySocket(socket, forwardProxy).on('close', onClose);
    this.client = clientOver(this.socket, 'http:');
  }

  get isOpen(): boolean {
    return this.socket.isOpen;
  }

  get failure(): FetchError | undefined {
    return this.socket.failure;
  }

  get hasResponseBegun(): boolean {
    return this.socket.transcript?.headTidier.hasBegun ?? false;
  }

  begin(request: OutgoingRequest): OutgoingRequest {
    return request;
  }

  receiveHead(_request: OutgoingRequest, status: number, headers: ParsedHeaders): ReceivedHead | undefined {
    const { head, requestHead } = this.socket.transcript ?? {};
    return head && requestHead && { status, headers: headerMap(headers), requestHead, lines: head };
  }

  /** A body with no length ends with the connection, and is whole only if that was closed in good order. */
  wasCutOff(): boolean {
    return this.socket.readableEnded && this.socket.failure !== undefined;
  }

  end(): void {
    this.socket.transcript = undefined;
  }

  close(): void {
    this.socket.destroy();
  }
}
