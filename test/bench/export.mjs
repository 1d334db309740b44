// Peak memory and CPU time of each export, each in a process of its own. docs/exports.md has the figures.
// Usage: node test/bench/export.mjs [RECORDS] [CASE...]    A case is a format, with +unique, +text or +relativeLinks if wanted.
// With PYTHON set to an interpreter that has pyarrow, the parquet case is read back by that.
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exportCrawl } from '../../dist/libs/export/index.js';
import { ArchiveWriter, CrawlFolder } from '../../dist/libs/storage/index.js';
import { articleCapture } from './articles.mjs';

const BATCH = 1000;

async function build(data, records) {
  const folder = await CrawlFolder.create(data, 'bench');
  const writer = new ArchiveWriter(folder, { writer: 'bench', compress: true, software: 'weft' });
  for (let from = 0; from < records; from += BATCH) {
    const captures = Array.from({ length: Math.min(BATCH, records - from) }, (_, n) => articleCapture(from + n));
    await writer.write(captures, { lease: `lease-${from}`, leasedAt: from + 1 });
  }
  await writer.close();
}

async function measure(data, name) {
  const [format, ...flags] = name.split('+');
  const options = { format, ...Object.fromEntries(flags.map((flag) => [flag, true])) };
  const path = join(data, 'out');
  const { count } = await exportCrawl(await CrawlFolder.find(data, 'bench'), options, { path, overwrite: false });
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const seconds = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
  console.log(`${name}: ${count} written, ${Math.round((maxRSS * 1024) / 1e6)} MB at most, ${seconds} s of CPU`);
}

function readBack(path, records) {
  const script = fileURLToPath(new URL('read-parquet.py', import.meta.url));
  execFileSync(process.env.PYTHON, [script, path, records], { stdio: 'inherit' });
}

const [first = '1000000', ...rest] = process.argv.slice(2);
if (first === '--measure') await measure(...rest);
else if (first === '--build') await build(rest[0], Number(rest[1]));
else {
  const run = (...args) => execFileSync(process.execPath, [process.argv[1], ...args], { stdio: 'inherit' });
  const data = await mkdtemp(join(tmpdir(), 'weft-bench-'));
  try {
    run('--build', data, first);
    for (const name of rest.length > 0 ? rest : ['jsonl', 'jsonl+unique', 'csv', 'parquet', 'links', 'warc', 'wacz']) {
      run('--measure', data, name);
      if (name === 'parquet' && process.env.PYTHON) readBack(join(data, 'out'), first);
      await rm(join(data, 'out'), { recursive: true });
    }
  } finally {
    await rm(data, { recursive: true });
  }
}
