// npm runs this before it packs, and when it installs from a folder or a git URL. It leaves dist/ ready.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build, dependencies, fail, say, setUp } from './setup/index.mjs';
import { root } from './setup/shell.mjs';

const { npm_command: command, npm_config_omit: omit = '', NODE_ENV: mode } = process.env;
const wantsNoTools = ['ci', 'install'].includes(command) && (omit.includes('dev') || mode === 'production');

/**
 * npm prepares a git dependency with a second npm, which inherits --global and links the temporary clone into the place
 * where the first is about to unpack. This gives the place back. Nothing else is unpacked there meanwhile, because npm
 * takes a package with `bundleDependencies` first and alone: that is why package.json has one.
 */
function undoGlobalLink() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix = '', npm_package_name: name } = process.env;
  if (!fromGit) return;
  const place = join(prefix, 'lib', 'node_modules', name);
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== realpathSync(root)) return;
  unlinkSync(place);
  mkdirSync(place);
}

undoGlobalLink();
if (wantsNoTools && !dependencies.isDone()) say('Not building, since the development dependencies were left out.');
else await setUp([dependencies, build]).catch(fail);
