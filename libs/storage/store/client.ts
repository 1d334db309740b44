// The AWS SDK takes a fifth of a second to load, so this file is imported only when a store is used.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { S3 } from '@aws-sdk/client-s3';
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from '@smithy/core/config';
import type { StoreAccess } from './access.ts';

const DEFAULT_REGION = 'us-east-1';

/** All buckets share a client, and with it connections and temporary credentials. */
const clients = new WeakMap<StoreAccess, S3>();

export function clientFor(access: StoreAccess): S3 {
  const client = clients.get(access) ?? newClient(access);
  clients.set(access, client);
  return client;
}

function newClient({ endpoint, region, keys }: StoreAccess): S3 {
  // On Node 20 every process would print a paragraph about later releases of the SDK, and no option turns it off.
  // biome-ignore lint/style/noProcessEnv: it reads no setting, and only sets the SDK's own switch
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3({
    endpoint,
    credentials: keys,
    // Left to itself, the SDK would ask the instance metadata service for a region, and then fail.
    region: loadConfig(
      { ...NODE_REGION_CONFIG_OPTIONS, environmentVariableSelector: () => region, default: DEFAULT_REGION },
      NODE_REGION_CONFIG_FILE_OPTIONS,
    ),
    // Not every compatible service has a name for each bucket, Amazon's newer checksums, or `100 Continue`.
    forcePathStyle: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
  });
  // The SDK retries a request only up to the response's head. With the body read here, one that breaks off counts too.
  client.middlewareStack.add(
    (next) => async (request) => {
      const result = await next(request);
      const response = result.response as { body: Readable };
      response.body = Readable.from([await buffer(response.body)]);
      return result;
    },
    { step: 'deserialize', priority: 'low' },
  );
  return client;
}
