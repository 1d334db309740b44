/** What differs between HTTP/1 and HTTP/2, around the undici client that speaks both. */

import type { Client } from 'undici';
import type { FetchError, Response } from './messages.ts';
import type { HeadLines } from './tidy-head.ts';
import type { ParsedHeaders } from './undici-client.ts';

export interface OutgoingRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | null;
}

/** A response's head, for the crawler and for the archive. */
export interface ReceivedHead extends Pick<Response, 'status' | 'headers' | 'requestHead' | 'protocol'> {
  readonly lines: HeadLines;
}

export interface Transport {
  readonly client: Client;
  readonly isOpen: boolean;
  /** Why the socket ended, if more is known than that it closed. */
  readonly failure: FetchError | undefined;
  /** True once any of the current response has come. */
  readonly hasResponseBegun: boolean;
  /** Starts a request, and gives it in the form to dispatch. */
  begin(request: OutgoingRequest): OutgoingRequest;
  /** Takes the head that undici has parsed. */
  receiveHead(request: OutgoingRequest, status: number, headers: ParsedHeaders): ReceivedHead | undefined;
  /** Asked when undici says that a body is complete, which it also says of some that were cut off. */
  wasCutOff(bodyLength: number): boolean;
  /** Ends the request, and leaves the connection idle. */
  end(): void;
  close(): void;
}
