// Compiles the source into dist/, bundles the console's page, and copies the files that the compiler does not know.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

async function bundlePage(from, to) {
  const { metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: ['main.tsx', 'index.html', 'icon.svg'].map((file) => `${from}/${file}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: to,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    metafile: true,
  });
  // The bundled libraries' licences travel with their code.
  const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/[^/]+/) ?? []));
  const notices = [...packages].map((path) => `${path.split('/').at(-1)}\n\n${readFileSync(`${path}/LICENSE`)}`);
  writeFileSync(`${to}/LICENSES.txt`, notices.join('\n\n'));
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
cpSync('libs/frontier/lua', 'dist/libs/frontier/lua', { recursive: true });
chmodSync('dist/apps/cli/main.js', 0o755);
await bundlePage('apps/console/page', 'dist/apps/console/page');
process.exit(status ?? 1);
