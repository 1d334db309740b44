import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** Where stores are, and who asks. It stays in the process: neither Redis nor a folder ever holds it. */
export interface Access {
  readonly endPoint: string;
  readonly region: string;
  readonly accessKey: string;
  readonly secretKey: string;
  readonly sessionToken?: string;
}

const KEY = 'weft:store-access';

/**
 * Takes the access to every store from the usual AWS variables, for this process and the threads that it starts.
 * Nothing else is ever asked for credentials, and so no instance metadata service.
 */
export function useAwsVariables(variables: NodeJS.Dict<string>): void {
  const read = (...names: string[]): string | undefined => names.map((name) => variables[name]?.trim()).find(Boolean);
  const [accessKey, secretKey] = [read('AWS_ACCESS_KEY_ID'), read('AWS_SECRET_ACCESS_KEY')];
  const sessionToken = read('AWS_SESSION_TOKEN');
  const region = read('AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';
  const endPoint = read('AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL') ?? `https://s3.${region}.amazonaws.com`;
  const access = accessKey && secretKey && { endPoint, region, accessKey, secretKey, sessionToken };
  setEnvironmentData(KEY, access || false);
}

export const storeAccess = (): Access | undefined => (getEnvironmentData(KEY) as Access | false) || undefined;
