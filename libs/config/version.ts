import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const load = createRequire(import.meta.url);

// By the package's own name, which resolves from the source and from dist/ alike.
const manifest: { version: string } = load('weft/package.json');

export const PACKAGE_ROOT = dirname(load.resolve('weft/package.json'));
export const VERSION = manifest.version;
export const SOFTWARE = `weft/${VERSION}`;
