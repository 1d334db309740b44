export { storeAccess, useAwsVariables } from './access.ts';
export { StoreError, storeTroubleOf } from './errors.ts';
export { listStore, MANIFEST, manifestAt, S3Prefix } from './prefix.ts';
export { seriesName } from './series.ts';
