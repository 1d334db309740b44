import { join } from 'node:path';
import which from 'which';
import { UserError } from '../../../base/index.ts';
import type { Variables } from '../../../config/index.ts';
import { installCommands } from './install.ts';

/** The headless shell comes first, as it renders about twice as fast. */
const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell', 'headless_shell'];

const FULL_BROWSERS = ['chromium', 'google-chrome-stable', 'google-chrome', 'chromium-browser'];

const MAC_APPS = ['Chromium.app/Contents/MacOS/Chromium', 'Google Chrome.app/Contents/MacOS/Google Chrome'];

/** Where Fedora puts the headless shell, off the PATH. */
const FEDORA_SHELL = '/usr/lib64/chromium-browser/headless_shell';

/** The best browser on this machine, if it has one. */
export function bestBrowser({ PATH, HOME = '/' }: Variables): string | undefined {
  const apps = MAC_APPS.flatMap((app) => [join('/Applications', app), join(HOME, 'Applications', app)]);
  for (const name of [...SHELLS, FEDORA_SHELL, ...FULL_BROWSERS, ...apps]) {
    const found = which.sync(name, { path: PATH, nothrow: true });
    if (found) return found;
  }
  return undefined;
}

/** The program that --browser names, or else the best one on this machine. */
export function findBrowser(given: string | undefined, variables: Variables): string {
  const found = given ? which.sync(given, { path: variables.PATH, nothrow: true }) : bestBrowser(variables);
  if (found) return found;
  if (given) throw new UserError(`--browser names ${given}, which is not a program that can be run.`);
  const commands = installCommands(variables);
  const fix = commands.length > 0 ? `Run: ${commands.map((words) => words.join(' ')).join(' && ')}` : 'Install one';
  throw new UserError(`This needs Chromium or Chrome, and neither was found. ${fix} (or give --browser PATH).`);
}
