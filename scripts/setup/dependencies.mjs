import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, SetupError, say } from './shell.mjs';

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

function installedVersion(path) {
  try {
    return readJson(path, 'package.json').version;
  } catch {
    return undefined;
  }
}

/** The first package of the lock file that is missing or of another version. Optional ones are for other systems. */
function unmet() {
  const [path] =
    Object.entries(readJson('package-lock.json').packages).find(([path, { version, optional }]) => {
      const installed = installedVersion(path);
      return path !== '' && installed !== version && !(optional && installed === undefined);
    }) ?? [];
  return path;
}

/** A linked node_modules belongs to another checkout, and is never touched. */
const isLinked = () => lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink();

export const dependencies = {
  isDone: () => unmet() === undefined,
  perform() {
    if (isLinked()) return say(`node_modules is a link, so it is left as it is, though ${unmet()} is not as locked.`);
    say('Installing the dependencies: npm ci');
    // An npm that runs this script hands its own settings down, such as those of `install --global`.
    const here = ['--global=false', '--location=project', '--dry-run=false', '--prefix', root];
    const flags = ['--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
    if (!run(['npm', 'ci', '--loglevel=error', ...here, ...flags])) {
      throw new SetupError('npm ci failed. Mend what it reports above, and run the command again.');
    }
  },
};
