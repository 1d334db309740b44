export * from './archive/index.ts';
export * from './baseline/index.ts';
export * from './content.ts';
export * from './folder/index.ts';
export * from './page-log/index.ts';
export * from './seed-files.ts';
export * from './store/index.ts';
export * from './warc/index.ts';
