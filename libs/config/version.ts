import { createRequire } from 'node:module';

// By the package's own name, which resolves from the source and from dist/ alike.
const manifest: { version: string } = createRequire(import.meta.url)('weft/package.json');

export const { version } = manifest;
export const software = `weft/${version}`;
