import { join } from 'node:path';
import which from 'which';
import { UserError } from '../../../base/index.ts';
import type { Variables } from '../../../config/index.ts';

/** The headless shell comes first, as it renders about twice as fast. */
const PROGRAMS = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'headless_shell',
  'chromium',
  'google-chrome-stable',
  'google-chrome',
  'chromium-browser',
];

const MAC_APPS = ['Chromium.app/Contents/MacOS/Chromium', 'Google Chrome.app/Contents/MacOS/Google Chrome'];

const INSTALL_HINT =
  process.platform === 'darwin'
    ? 'brew install --cask google-chrome'
    : 'sudo apt-get install chromium-headless-shell, on Debian';

/** The program that --browser names, or else the best one on this machine. */
export function findBrowser(given: string | undefined, { PATH, HOME = '/' }: Variables): string {
  const apps = MAC_APPS.flatMap((app) => [join('/Applications', app), join(HOME, 'Applications', app)]);
  for (const name of given ? [given] : [...PROGRAMS, ...apps]) {
    const found = which.sync(name, { path: PATH, nothrow: true });
    if (found) return found;
  }
  if (given) throw new UserError(`--browser names ${given}, which is not a program that can be run.`);
  throw new UserError(`Rendering needs Chromium or Chrome. Install one (${INSTALL_HINT}), or give --browser PATH.`);
}
