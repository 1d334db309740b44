export * from './errors.ts';
export * from './glob.ts';
export * from './key-set.ts';
export * from './terminal.ts';
export * from './waiting.ts';
