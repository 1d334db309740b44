import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, SetupError, say } from './shell.mjs';

const SOURCES = ['apps', 'libs', 'scripts', 'tsconfig.json', 'package.json', 'package-lock.json'];
const STAMP = join(root, 'dist', '.source-digest');

function filesOf(path) {
  const found = statSync(join(root, path), { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found ? [path] : [];
  const names = readdirSync(join(root, path)).filter((name) => !name.startsWith('.'));
  return names.sort().flatMap((name) => filesOf(`${path}/${name}`));
}

/** Of names and contents, since times say nothing after a checkout, nor of a file that was removed. */
function sourceDigest() {
  const hash = createHash('sha256');
  for (const file of SOURCES.flatMap(filesOf)) hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest('hex');
}

export const build = {
  isDone: () => existsSync(STAMP) && readFileSync(STAMP, 'utf8') === sourceDigest(),
  perform() {
    say('Building.');
    const digest = sourceDigest();
    if (!run([process.execPath, 'scripts/build.mjs'])) {
      throw new SetupError('The build failed. Mend what it reports above, and run the command again.');
    }
    writeFileSync(STAMP, digest);
  },
};
