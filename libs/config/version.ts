import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const load = createRequire(import.meta.url);

// By the package's own name, which resolves from the source and from dist/ alike.
const manifest: { version: string } = load('weft/package.json');

export const packageRoot = dirname(load.resolve('weft/package.json'));
export const { version } = manifest;
export const software = `weft/${version}`;
