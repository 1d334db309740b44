import type { Bytes, Spooler } from '../../base/bytes/index.ts';
import { codeOf, messageOf } from '../../base/index.ts';
import type { FailReason } from '../../model/index.ts';

export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Request {
  readonly url: string;
  readonly method?: 'GET' | 'HEAD' | 'POST' | 'OPTIONS';
  readonly body?: Buffer;
  /** Lower-case names. Host, Accept and Accept-Encoding are added unless given. */
  readonly headers: Readonly<Record<string, string>>;
  /** A deadline for all of it: DNS, connecting, TLS, head and body. */
  readonly timeoutMs: number;
  readonly maxBodySize: number;
  /** Keeps the response's body, on disk if it is large. With none, the body is a Buffer. */
  readonly spooler?: Spooler;
  /** Accepts a bad certificate and obsolete TLS. */
  readonly insecure: boolean;
  /** The guard. It judges every address before a connection to it is made or reused. */
  readonly allows: (address: string) => boolean;
  /** As `parseProxy` gives it. The guard judges the site, and not the proxy. */
  readonly proxy?: string | undefined;
  /** The guard and proxy for an address that the site's certificate names. Without it, no missing issuer is fetched. */
  readonly accessTo?: (url: string) => Promise<Pick<Request, 'allows' | 'proxy'>>;
  /** NODE_EXTRA_CA_CERTS, the same for all requests. Node 20 trusts that file, but does not tell what is in it. */
  readonly extraRootsFile?: string | undefined;
  readonly signal?: AbortSignal;
  /** Asked last thing before the request is written, as connecting may have taken any time. */
  readonly isWanted?: () => boolean;
  /** The host's delay, kept before sending again a request whose reused connection proved dead. */
  readonly gapMs?: number;
}

export interface Response {
  readonly kind: 'response';
  readonly status: number;
  /** Lower-case names and latin1 values. */
  readonly headers: ReadonlyMap<string, readonly string[]>;
  /** The request line and headers as sent, with the blank line, and with nothing that was meant for a proxy. */
  readonly requestHead: Buffer;
  /** The status line and headers, with the blank line: well-formed, and true of `body`. */
  readonly head: Buffer;
  /** De-chunked, with its content codings kept. It can be read until the request's spooler is closed. */
  readonly body: Bytes;
  /** Set if it came over HTTP/2. Both heads are then written out in the syntax of HTTP/1.1. */
  readonly protocol?: 'h2' | undefined;
  /** Why the body is not whole, as WARC-Truncated names it. */
  readonly truncated: 'length' | 'time' | 'disconnect' | null;
  /** Of the server that Weft connected to, which may be a proxy. */
  readonly address: string;
  /** Epoch ms. */
  readonly startedAt: number;
  readonly ms: number;
}

type NetworkReason = Extract<
  FailReason,
  | 'no-such-host'
  | 'dns-error'
  | 'connection-failed'
  | 'connection-lost'
  | 'timeout'
  | 'bad-certificate'
  | 'tls-error'
  | 'bad-response'
>;

export interface FetchFailure {
  readonly kind: 'failure';
  readonly reason: 'private-address' | 'aborted' | NetworkReason;
  /** One plain line. */
  readonly detail: string;
  /** The proxy is dead, refuses the credentials or breaks its protocol. This says nothing of the site. */
  readonly byProxy?: true;
  readonly ms: number;
}

/** Thrown inside the fetcher, which returns it to its caller as a FetchFailure. */
export class FetchError extends Error {
  readonly reason: FetchFailure['reason'];
  readonly byProxy: boolean;

  constructor(reason: FetchFailure['reason'], detail: string, byProxy = false) {
    super(detail);
    this.reason = reason;
    this.byProxy = byProxy;
  }
}

/** For a message: the code of a system or OpenSSL error, such as ECONNREFUSED, or else its text. */
export const describeError = (error: unknown): string => codeOf(error) ?? messageOf(error);
