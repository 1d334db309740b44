// The real programs of the replay tests. They go into .tools, and are no dependency of Weft.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/world.ts';

const GENERATORS = ['docsify@5.0.0', 'vitepress@1.6.4', 'swagger-ui-dist@5.36.0'];
/** AGPL. Its package has the built program, so it is unpacked without its dependencies. */
const VIEWER = 'replaywebpage@2.4.6';

const HOME = join(root, '.tools', 'replay');
export const MODULES = join(HOME, 'node_modules');
export const VIEWER_FILES = join(HOME, 'package');

const run = (program, args) => execFileSync(program, args, { cwd: HOME, encoding: 'utf8', stdio: 'pipe' });

function installOnce(names, install) {
  const stamp = join(HOME, names.join('+'));
  if (existsSync(stamp)) return;
  mkdirSync(HOME, { recursive: true });
  install();
  writeFileSync(stamp, '');
}

export const installGenerators = () =>
  installOnce(GENERATORS, () =>
    run('npm', ['install', '--prefix', HOME, '--no-audit', '--no-fund', '--ignore-scripts', ...GENERATORS]),
  );

export const installViewer = () =>
  installOnce([VIEWER], () => {
    const [{ filename }] = JSON.parse(run('npm', ['pack', '--json', VIEWER]));
    run('tar', ['-xzf', filename]);
  });
