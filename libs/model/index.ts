export * from './entry.ts';
export * from './outcome.ts';
export * from './record.ts';
export * from './revisit.ts';
export * from './trap.ts';
export * from './unreadable.ts';
export * from './url/index.ts';
