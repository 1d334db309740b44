import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/**
 * What the variables say of where stores are and who asks. The AWS SDK looks up what they leave open. It stays in the
 * process: neither Redis nor a folder ever holds it.
 */
export interface StoreAccess {
  readonly endpoint?: string | undefined;
  readonly region?: string | undefined;
  readonly keys?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string | undefined } | undefined;
}

const KEY = 'weft:store-access';
const NO_VARIABLES: StoreAccess = {};

/**
 * Takes the access to every store from the AWS variables, for this process and the threads that it starts. The SDK on
 * its own would prefer AWS_PROFILE to keys, ignore AWS_DEFAULT_REGION, and take blanks for a value.
 */
export function useAwsVariables(variables: NodeJS.Dict<string>): void {
  const read = (...names: string[]): string | undefined => names.map((name) => variables[name]?.trim()).find(Boolean);
  const accessKeyId = read('AWS_ACCESS_KEY_ID');
  const secretAccessKey = read('AWS_SECRET_ACCESS_KEY');
  const sessionToken = read('AWS_SESSION_TOKEN');
  const access: StoreAccess = {
    endpoint: read('AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'),
    region: read('AWS_REGION', 'AWS_DEFAULT_REGION'),
    keys: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
  };
  setEnvironmentData(KEY, access);
}

export const storeAccess = (): StoreAccess => (getEnvironmentData(KEY) as StoreAccess | undefined) ?? NO_VARIABLES;
