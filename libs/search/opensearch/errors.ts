// What OpenSearch's failures mean for a crawl.
import { messageOf, printable, UserError } from '../../base/index.ts';

const MAX_REASON_LENGTH = 300;

/** OpenSearch did not do what it was asked. */
export class OpenSearchError extends UserError {
  /** It may be back without anyone's help. Otherwise it answered, and refused. */
  readonly isAway: boolean;
  readonly failure: Failure;

  constructor(address: string, failure: Failure) {
    const fix = fixFor(failure);
    const cause = describeFailure(failure);
    const state = failure.status === 429 ? 'overloaded' : 'away';
    super(`OpenSearch at ${address} ${fix ? `cannot be used (${cause}). ${fix}.` : `is ${state} (${cause}).`}`);
    this.isAway = fix === undefined;
    this.failure = failure;
  }
}

/** As OpenSearch gives it, for a request or for one item of it. */
export interface ErrorCause {
  readonly type?: string;
  readonly reason?: string;
  readonly caused_by?: ErrorCause;
}

export interface Failure {
  /** Undefined where no response came. */
  readonly status?: number | undefined;
  readonly error?: ErrorCause | undefined;
}

const isIndexMissing = ({ error }: Failure): boolean => error?.type === 'index_not_found_exception';

/** For `catch`: a missing index gives undefined, and any other error is thrown on. */
export function unlessIndexMissing(error: unknown): undefined {
  if (error instanceof OpenSearchError && isIndexMissing(error.failure)) return undefined;
  throw error;
}

export function describeFailure({ status, error }: Failure): string {
  const words = [error?.type, error?.reason, error?.caused_by?.reason].filter(Boolean).join(': ');
  return printable(words.slice(0, MAX_REASON_LENGTH)) || (status ? `HTTP ${status}` : 'no connection');
}

/** Undefined where waiting may help. */
function fixFor(failure: Failure): string | undefined {
  const { status, error } = failure;
  if (status === undefined) return fixForConnection(error?.reason ?? '');
  if (status >= 500 || status === 408 || status === 429 || isIndexMissing(failure)) return undefined;
  if (status === 401) return 'Give its user and password, as in WEFT_OPENSEARCH=https://USER:PASSWORD@HOST:PORT';
  if (status === 403) return 'Check that the user may make, write, search and delete the indexes weft*';
  return error?.type ? "Check the index, and the cluster's templates" : 'Check that --opensearch is its address';
}

/** The client keeps only the message of a connection's error, and not its code. */
function fixForConnection(message: string): string | undefined {
  if (/altnames/.test(message)) return 'Give --opensearch the name that is in its certificate';
  if (/certificate/.test(message)) return "Name its authority's certificate in NODE_EXTRA_CA_CERTS";
  return /EPROTO/.test(message) ? 'Check whether its address starts with http:// or https://' : undefined;
}

/** What the client adds to an error. */
interface ClientError {
  readonly meta?: { readonly statusCode?: number | null; readonly body?: { readonly error?: ErrorCause | string } };
}

export function failureOf(thrown: unknown): Failure {
  const { statusCode: status, body } = (thrown as ClientError).meta ?? {};
  // A connection may also break in the middle of a good response.
  if (!status || status < 400) return { error: { reason: messageOf(thrown).replace(/\n.*/s, '') } };
  return { status, error: typeof body?.error === 'object' ? body.error : undefined };
}
