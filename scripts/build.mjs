// Compiles the source into dist/ and copies the files that the compiler does not know.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
cpSync('libs/frontier/lua', 'dist/libs/frontier/lua', { recursive: true });
chmodSync('dist/apps/cli/main.js', 0o755);
process.exit(status ?? 1);
