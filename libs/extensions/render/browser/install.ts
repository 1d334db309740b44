// How to get a browser on this machine. Set-up runs these commands, and Weft itself only prints them.
import { existsSync, readFileSync } from 'node:fs';
import which from 'which';
import type { Variables } from '../../../config/index.ts';

type Command = readonly string[];

const OS_RELEASE = '/etc/os-release';

/** Each is used if its program is on the PATH. */
const ON_LINUX: readonly (readonly Command[])[] = [
  [
    ['apt-get', 'update'],
    ['apt-get', 'install', '-y', '--no-install-recommends', 'chromium-headless-shell'],
  ],
  [['dnf', 'install', '-y', 'chromium-headless']],
  [['pacman', '-S', '--noconfirm', 'chromium']],
  [['apk', 'add', 'chromium']],
];

/** Ubuntu has Chromium only as a snap. */
const ON_UBUNTU: readonly (readonly Command[])[] = [[['snap', 'install', 'chromium']]];

const isUbuntu = (): boolean => existsSync(OS_RELEASE) && /^ID=ubuntu$/m.test(readFileSync(OS_RELEASE, 'utf8'));

/** None if no package manager is known. They start with sudo where they need it. */
export function installCommands({ PATH }: Variables): readonly Command[] {
  const has = (program = ''): boolean => which.sync(program, { path: PATH, nothrow: true }) !== null;
  if (process.platform === 'darwin') return has('brew') ? [['brew', 'install', '--cask', 'google-chrome']] : [];
  const commands = (isUbuntu() ? ON_UBUNTU : ON_LINUX).find(([first]) => has(first?.[0])) ?? [];
  return process.getuid?.() === 0 ? commands : commands.map((command) => ['sudo', ...command]);
}
