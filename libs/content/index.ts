export * from './bot-check/index.ts';
export * from './parse/index.ts';
export * from './robots/index.ts';
export * from './sitemap/index.ts';
