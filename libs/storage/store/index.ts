export { storeAccess, useAwsVariables } from './access.ts';
export { StoreError, storeTroubleOf } from './errors.ts';
export { seriesName } from './series.ts';
export { listStore, MANIFEST, manifestAt, Shelf } from './shelf.ts';
