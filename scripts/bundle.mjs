// Bundles the programs in dist/. Node 20 spends more time finding and linking their 600 modules than a small crawl takes.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/bundle';
const programs = { main: 'dist/apps/cli/main.js', child: 'dist/apps/cli/child.js' };

/** The plain JavaScript packages that every start loads. All others are loaded from node_modules, when they are needed. */
const BUNDLED =
  /^(bullmq|cluster-key-slot|commander|css-what|entities|fzstd|htmlparser2|ioredis|ipaddr\.js|lru-cache|p-limit|undici|which|yaml|zod)(\/|$)/;
/** What those load in turn, but never on Weft's paths, or only where it is installed. */
const LEFT_OUT = /^(pg|redis|@valkey\/.*|msgpackr-extract|supports-color)$/;

const weftsOwn = {
  name: 'weft',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const isOurs = !importer.includes('node_modules');
      return kind !== 'entry-point' && (isOurs ? !BUNDLED.test(path) : LEFT_OUT.test(path))
        ? { external: true }
        : undefined;
    });
    // BullMQ does not say that its modules have no side effects, which would keep its other back ends in.
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      if (!resolveDir.includes('/bullmq/dist/esm')) return undefined;
      const file = [`${path}.js`, `${path}/index.js`].map((each) => join(resolveDir, each)).find(existsSync);
      return file && { path: file, sideEffects: false };
    });
    // A module still finds the files beside it.
    onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (!path.startsWith(`${process.cwd()}/dist/`)) return undefined;
      const url = `new URL(${JSON.stringify(relative(OUT, path))}, import.meta.url).href`;
      return { contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', url) };
    });
  },
};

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
    plugins: [weftsOwn],
    metafile: true,
    logLevel: 'error',
  });
  for (const [name, path] of Object.entries(programs)) {
    await writeFile(path, `#!/usr/bin/env node\nimport '${relative(dirname(path), OUT)}/${name}.js';\n`);
  }
  return { directory: OUT, inputs: Object.keys(metafile.inputs) };
}
