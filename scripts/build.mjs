// Compiles the source into dist/, bundles the programs and the console's page, and copies the files that it does not know.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundlePrograms } from './bundle.mjs';

/** What runs in rendered pages, and in a replay's. */
const IN_PAGE = [
  'libs/extensions/render/in-page/main.ts',
  ...['page.ts', 'viewer.ts', 'viewer.css'].map((file) => `libs/export/replay/in-page/${file}`),
];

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
  return { directory: to, inputs: Object.keys(metafile.inputs) };
}

/** The bundled libraries' licences travel with their code. */
function writeLicences({ directory, inputs }) {
  const packages = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...packages].map((path) => {
    const file = readdirSync(path).find((name) => /^licen[cs]e/i.test(name));
    const { name, license } = JSON.parse(readFileSync(`${path}/package.json`, 'utf8'));
    return `${name}\n\n${file ? readFileSync(`${path}/${file}`) : license}`;
  });
  writeFileSync(`${directory}/LICENSES.txt`, notices.join('\n\n'));
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
cpSync('libs/frontier/lua', 'dist/libs/frontier/lua', { recursive: true });
chmodSync('dist/apps/cli/main.js', 0o755);
writeLicences(await bundlePage('apps/console/page', 'dist/apps/console/page'));
await build({
  absWorkingDir: process.cwd(),
  entryPoints: IN_PAGE,
  outbase: '.',
  outdir: 'dist',
  bundle: true,
});
writeLicences(await bundlePrograms());
process.exit(status ?? 1);
