export { useAwsVariables } from './access.ts';
export { hasStoreCredentials } from './bucket.ts';
export { StoreError, storeTroubleOf } from './errors.ts';
export { objectName, writerOf } from './log-listing.ts';
export { listStore, logOf, MANIFEST, manifestAt, S3Prefix } from './prefix.ts';
