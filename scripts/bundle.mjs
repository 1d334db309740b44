// Bundles the programs in dist/. Node 20 spends more time finding and linking their 600 modules than a small crawl takes.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/bundle';
const programs = { main: 'dist/apps/cli/main.js', child: 'dist/apps/cli/child.js' };

/** The plain JavaScript packages that every start loads. All others are loaded from node_modules, when they are needed. */
const BUNDLED =
  /^(@exodus\/bytes|bullmq|cluster-key-slot|commander|css-what|entities|fastest-levenshtein|fzstd|htmlparser2|http-link-header|ioredis|ipaddr\.js|lru-cache|p-limit|pino|undici|which|yaml|zod)(\/|$)/;
/** What those load in turn, but never on Weft's paths, or only where it is installed. */
const LEFT_OUT = /^(pg|redis|@valkey\/.*|msgpackr-extract|supports-color)$/;

/** What every command and every child process loads. */
const CORE = ['dist/libs/config/index.js', 'dist/libs/storage/index.js'];

const isOurs = (path) => path.startsWith(`${process.cwd()}/dist/`);

/** The files that loading the core loads. */
async function coreFiles() {
  const options = { absWorkingDir: process.cwd(), entryPoints: CORE, outdir: OUT, bundle: true, format: 'esm' };
  const { metafile } = await build({
    ...options,
    platform: 'node',
    packages: 'external',
    write: false,
    metafile: true,
  });
  const files = new Set(CORE);
  for (const file of files) {
    for (const { path, kind, external } of metafile.inputs[file].imports) {
      if (kind === 'import-statement' && !external) files.add(path);
    }
  }
  return new Set([...files].map((file) => resolve(file)));
}

/**
 * esbuild makes a chunk for each set of importers, and Node pays for each chunk. So every file outside the core
 * imports all of it, which leaves it in one piece.
 */
const importOfCore = () => CORE.map((file) => `import ${JSON.stringify(resolve(file))};`).join('');

const weftsOwn = (core) => ({
  name: 'weft',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      return kind !== 'entry-point' && (isOurs(importer) ? !BUNDLED.test(path) : LEFT_OUT.test(path))
        ? { external: true }
        : undefined;
    });
    // BullMQ does not say that its modules have no side effects, which would keep its other back ends in.
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      if (!resolveDir.includes('/bullmq/dist/esm')) return undefined;
      const file = [`${path}.js`, `${path}/index.js`].map((each) => join(resolveDir, each)).find(existsSync);
      return file && { path: file, sideEffects: false };
    });
    // The tables of the multi-byte encodings stay a file, which is read when one is first needed.
    onLoad({ filter: /@exodus\/bytes\/.*\.json$/ }, async ({ path }) => ({
      contents: await readFile(path),
      loader: 'copy',
    }));
    onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (!isOurs(path)) return undefined;
      const url = `new URL(${JSON.stringify(relative(OUT, path))}, import.meta.url).href`;
      const contents = (await readFile(path, 'utf8'))
        // A module still finds the files beside it.
        .replaceAll('import.meta.url', url);
      return { contents: core.has(path) ? contents : `${contents}\n${importOfCore()}` };
    });
  },
});

/** Returns where the bundle is, and the files that went into it. */
export async function bundlePrograms() {
  const { metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: Object.entries(programs).map(([out, path]) => ({ out, in: `./${path}` })),
    outdir: OUT,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    lineLimit: 160,
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    plugins: [weftsOwn(await coreFiles())],
    metafile: true,
    logLevel: 'error',
  });
  for (const [name, path] of Object.entries(programs)) {
    await writeFile(path, `#!/usr/bin/env node\nimport '${relative(dirname(path), OUT)}/${name}.js';\n`);
  }
  return { directory: OUT, inputs: Object.keys(metafile.inputs) };
}
