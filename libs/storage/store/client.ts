// The AWS SDK takes a fifth of a second to load, so this file is imported only when a store is used.
import { S3 } from '@aws-sdk/client-s3';
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from '@smithy/core/config';
import type { StoreAccess } from './access.ts';
import { waitOutSlowDown } from './slow-down.ts';
import { Transport } from './transport.ts';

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
    requestHandler: new Transport(),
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
  // Around the SDK's own few tries, and so around each part of an upload too.
  client.middlewareStack.add(
    (next) => (args) => waitOutSlowDown((args.input as { Bucket: string }).Bucket, () => next(args)),
    { step: 'build', priority: 'low' },
  );
  return client;
}
