// What the index's benchmarks and evaluations share: a crawl's folder made without crawling, and a stopwatch.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import * as parse from '../../dist/libs/content/index.js';
import * as url from '../../dist/libs/model/index.js';
import * as archive from '../../dist/libs/storage/index.js';
import * as warc from '../../dist/libs/storage/index.js';
import { CrawlFolder } from '../../dist/libs/storage/index.js';
import { captor } from '../support/captor.mjs';

export const capture = captor({ ...archive, ...parse, ...url, ...warc });

/** A folder that holds these captures, and is removed when the process ends. */
export async function folderOf(captures) {
  const data = mkdtempSync(join(tmpdir(), 'weft-bench-'));
  process.on('exit', () => rmSync(data, { recursive: true, force: true }));
  process.on('SIGINT', () => process.exit(130));
  const folder = await CrawlFolder.create(data, 'bench');
  const writer = new archive.ArchiveWriter(folder, { writer: 'w', compress: true, software: 'bench' });
  const batch = [];
  const flush = () => writer.write(batch.splice(0), { lease: 'bench', leasedAt: 1 });
  for (const each of captures) if (batch.push(each) === 1000) await flush();
  await flush();
  await writer.close();
  return folder;
}

/** The HTML files below a folder, each with its path in that folder. */
export function* htmlFiles(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.html(\.[\w.-]+)?$/.test(entry.name) && !entry.name.endsWith('.gz'))
    .map((entry) => join(entry.parentPath, entry.name));
  for (const file of files.sort()) yield { path: relative(directory, file), body: readFileSync(file) };
}

/** The folder's HTML files, as if a server at `host` had sent them. */
export function* capturesOf(directory, host) {
  for (const { path, body } of htmlFiles(directory)) yield capture(new URL(path, `https://${host}/`).href, body);
}

/** Seconds of the clock, and of the CPU in all threads. */
export async function timed(action) {
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  const result = await action();
  const { user, system } = process.cpuUsage(cpu);
  return { result, wall: (performance.now() - start) / 1000, cpu: (user + system) / 1e6 };
}
