// npm runs this before it packs, and when it installs from a folder or a git URL. It leaves dist/ ready.
import { build, dependencies, fail, say, setUp } from './setup/index.mjs';

const { npm_command: command, npm_config_omit: omit = '', NODE_ENV: mode } = process.env;
const wantsNoTools = ['ci', 'install'].includes(command) && (omit.includes('dev') || mode === 'production');

if (wantsNoTools && !dependencies.isDone()) say('Not building, since the development dependencies were left out.');
else await setUp([dependencies, build]).catch(fail);
