// What a release stored and made public is recorded once, and never changed. To record one that is built at PATH:
//   RELEASE=PATH npx vitest run --config test/compat/vitest.config.ts
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from '../support/world.ts';

const RELEASES = join(root, 'test/fixtures/releases');

export const releases = () => readdirSync(RELEASES);
export const fixtureOf = (version, ...parts) => join(RELEASES, version, ...parts);

/** Makes the world run the release that is being recorded, and gives its version. */
export function useRelease(world) {
  if (!process.env.RELEASE) throw new Error('Set RELEASE to the folder of a built release.');
  world.home = resolve(process.env.RELEASE);
  return JSON.parse(readFileSync(join(world.home, 'package.json'), 'utf8')).version;
}

/** The variables that make each `weft` process run this module first. */
export const preloading = (source) => ({
  NODE_OPTIONS: `--import=data:text/javascript;base64,${Buffer.from(source).toString('base64')}`,
});
