// npm runs this before it packs, and when it installs from a folder or a git URL. It leaves dist/ ready.
import { build, dependencies, fail, say, setUp } from './setup/index.mjs';

const { npm_command: command, npm_config_omit: omit = '', NODE_ENV: mode } = process.env;
const wantsNoTools = ['ci', 'install'].includes(command) && (omit.includes('dev') || mode === 'production');

// npm prepares a git dependency with a second npm, which inherits --global and links the temporary clone into place.
const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: global, npm_config_install_links: copies } = process.env;
if (fromGit && global === 'true' && copies !== 'true') {
  say('npm cannot install globally from git by its defaults. Add a flag: npm install --global --install-links URL');
  process.exit(1);
}

if (wantsNoTools && !dependencies.isDone()) say('Not building, since the development dependencies were left out.');
else await setUp([dependencies, build]).catch(fail);
