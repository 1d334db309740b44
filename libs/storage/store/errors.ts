import { codeOf, messageOf, UserError } from '../../base/index.ts';

/** A store did not do what it was asked. */
export class StoreError extends UserError {
  /** It may be back without anyone's help. Otherwise it answered, and refused. */
  readonly isAway: boolean;

  constructor(bucket: string, cause: string, fix?: string) {
    super(`The store s3://${bucket} ${fix ? `cannot be used (${cause}). ${fix}.` : `is away (${cause}).`}`);
    this.isAway = fix === undefined;
  }
}

/** The sentence of a StoreError, even from within another error or another thread. */
export const storeTroubleOf = (error: unknown): string | undefined =>
  /The store s3:\/\/\S+ (is away|cannot be used) \(.*/.exec(messageOf(error))?.[0];

export const statusOf = (error: unknown): number | undefined =>
  error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : undefined;

export const CHECK_KEYS = 'Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
export const CHECK_ENDPOINT = 'Check AWS_ENDPOINT_URL and AWS_REGION';

const fixes: Readonly<Record<string, string>> = {
  NoSuchBucket: 'Make the bucket, or correct --store',
  AccessDenied: `${CHECK_KEYS}, and that they may list, read, write and delete there`,
  ExpiredToken: 'Start again with a new AWS_SESSION_TOKEN',
  RequestTimeTooSkewed: "Set this machine's clock",
};

export function explain(bucket: string, endPoint: string, error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const status = statusOf(error);
  const root = error instanceof Error && error.cause ? error.cause : error;
  const code = codeOf(root) ?? messageOf(root);
  const cause = `${/^(Unrecognized|Unexpected)/.test(code) && status ? `HTTP ${status}` : code} at ${new URL(endPoint).host}`;
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    return new StoreError(bucket, cause, "Name its authority's certificate in NODE_EXTRA_CA_CERTS");
  }
  if (/^ERR_SSL|^bad port/.test(code)) return new StoreError(bucket, cause, CHECK_ENDPOINT);
  if (!status || status >= 500 || status === 408 || status === 429 || code === 'RequestTimeout') {
    return new StoreError(bucket, cause);
  }
  return new StoreError(bucket, cause, fixes[code] ?? (status === 401 || status === 403 ? CHECK_KEYS : CHECK_ENDPOINT));
}
