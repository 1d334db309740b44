export * from './errors.ts';
export * from './glob.ts';
export * from './key-table.ts';
export * from './terminal.ts';
export * from './waiting.ts';
