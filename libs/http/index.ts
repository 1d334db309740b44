export * from './coding/index.ts';
export * from './guard.ts';
export * from './name-server.ts';
export * from './proxy/index.ts';
