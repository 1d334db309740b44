export * from './outcome.ts';
export * from './url/index.ts';
