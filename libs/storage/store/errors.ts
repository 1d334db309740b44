import { codeOf, messageOf, UserError } from '../../base/index.ts';

/** A store that is silent for this long is away. */
export const SILENCE_MS = 8000;

/** A store did not do what it was asked. */
export class StoreError extends UserError {
  /** It may be back without anyone's help. Otherwise it answered, and refused. */
  readonly isAway: boolean;

  constructor(bucket: string, cause: string, fix?: string) {
    super(`The store s3://${bucket} ${fix ? `cannot be used (${cause}). ${fix}.` : `is away (${cause}).`}`);
    this.isAway = fix === undefined;
  }
}

/** The sentence to show, if it was a store that failed. */
export const storeTroubleOf = (error: unknown): string | undefined =>
  error instanceof StoreError ? error.message : undefined;

/** What the AWS SDK adds to an error when a response came. */
interface ResponseError extends Error {
  readonly $metadata?: { readonly httpStatusCode?: number };
  /** Missing where the response was no error in S3's format. */
  readonly Code?: string;
}

export const statusOf = (error: unknown): number | undefined => (error as ResponseError).$metadata?.httpStatusCode;

/** S3's name for the error, such as `NoSuchKey`, or the system's, such as `ECONNREFUSED`. */
export const causeOf = (error: unknown): string | undefined => (error as ResponseError).Code || codeOf(error);

const CHECK_KEYS = 'Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile or role';
export const CHECK_ENDPOINT = 'Check AWS_ENDPOINT_URL and AWS_REGION';

const FIXES: Readonly<Record<string, string>> = {
  NoSuchBucket: 'Make the bucket, or correct --store',
  AccessDenied: `${CHECK_KEYS}, and that they may list, read, write and delete there`,
  ExpiredToken: 'Start again with a new AWS_SESSION_TOKEN',
  RequestTimeTooSkewed: "Set this machine's clock",
  EPROTO: CHECK_ENDPOINT,
};

/** Undefined where waiting may help. */
function fixFor(cause: string, status: number | undefined): string | undefined {
  if (FIXES[cause]) return FIXES[cause];
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(cause)) return "Name its authority's certificate in NODE_EXTRA_CA_CERTS";
  if (cause.startsWith('ERR_SSL')) return CHECK_ENDPOINT;
  if (!status || status >= 500 || status === 408 || status === 429 || cause === 'RequestTimeout') return undefined;
  return status === 401 || status === 403 ? CHECK_KEYS : CHECK_ENDPOINT;
}

/** `endpoint` is undefined where the SDK chose it. */
export function explain(bucket: string, endpoint: string | undefined, error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const status = statusOf(error);
  const cause = causeOf(error) ?? (status ? `HTTP ${status}` : firstLineOf(error));
  const place = endpoint ? ` at ${new URL(endpoint).host}` : '';
  return new StoreError(bucket, cause + place, fixFor(cause, status));
}

export function noCredentials(bucket: string, error: unknown): StoreError {
  const fix = `Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. The AWS SDK says: ${firstLineOf(error)}`;
  return new StoreError(bucket, 'no credentials', fix);
}

const firstLineOf = (error: unknown): string => messageOf(error).replace(/\.?(\n.*)?$/s, '');
