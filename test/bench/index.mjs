// How fast real pages are indexed. docs/index-figures.md has the method.
// Usage: node test/bench/index.mjs [FOLDER_OF_HTML...]
import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { indexLag, openIndexer, rebuildIndex } from '../../dist/libs/search/indexing/index.js';
import { capturesOf, folderOf, timed } from './folder.mjs';

const MANUALS = ['python3.11/html', 'postgresql-doc-15/html', 'apache2-doc/manual', 'debian-handbook/html'];
const given = process.argv.slice(2);
const directories = given.length > 0 ? given : MANUALS.map((name) => `/usr/share/doc/${name}`).filter(existsSync);
if (directories.length === 0) {
  console.error('Name folders of HTML files, or install python3.11-doc postgresql-doc-15 apache2-doc debian-handbook.');
  process.exit(2);
}

async function measure(label, captures, threads) {
  const folder = await folderOf(captures);
  const bytes = captures.reduce((sum, { record }) => sum + record.bytes, 0);
  const { wall, cpu } = await timed(() => rebuildIndex(folder, { threads }));
  const rate = (seconds) => Math.round(captures.length / seconds);
  console.log(
    `${label}, threads ${threads}: ${captures.length} pages of ${Math.round(bytes / captures.length / 1024)} KiB, ` +
      `${rate(cpu)} pages/s of CPU (${(bytes / cpu / 1e6).toFixed(1)} MB/s), ${rate(wall)} pages/s by the clock, ` +
      `index ${Math.round(statSync(folder.pathOf('index.sqlite')).size / 1e6)} MB`,
  );
  return folder;
}

const manuals = directories.map((directory, at) => [...capturesOf(directory, `manual${at}.test`)]);
const folder = await measure('all', manuals.flat(), 1);
await measure('all', manuals.flat(), availableParallelism());
for (const [at, captures] of manuals.entries()) await measure(directories[at], captures, 1);

const indexer = await openIndexer(folder, { threads: 1 });
for (const [name, call] of [
  ['catchUp with nothing new', () => indexer.catchUp()],
  ['indexLag', () => indexLag(folder)],
]) {
  const { cpu } = await timed(async () => {
    for (let round = 0; round < 200; round++) await call();
  });
  console.log(`${name}: ${((cpu * 1000) / 200).toFixed(2)} ms of CPU`);
}
await indexer.close();
