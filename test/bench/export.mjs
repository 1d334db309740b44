// Peak memory and CPU time of each export, each in a process of its own. docs/exports.md has the figures.
// Usage: node test/bench/export.mjs [RECORDS] [CASE...]    A case is a format, with +unique or +text if wanted.
// With PYTHON set to an interpreter that has pyarrow, the parquet case is read back by that.
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exportCrawl } from '../../dist/libs/export/index.js';
import { BLANK_RECORD, fingerprint } from '../../dist/libs/model/index.js';
import { ArchiveWriter, CrawlFolder, digestOf, exchangeRecords } from '../../dist/libs/storage/index.js';

const BATCH = 1000;

function capture(n) {
  const seed = `https://site${n % 1000}.example/`;
  const url = `${seed}articles/${n}/a-title-of-the-usual-length`;
  const title = `Article ${n}: a title of the usual length`;
  const body = Buffer.from(
    `<title>${title}</title><h1>${title}</h1><p>Some text, and <a href="../${n + 1}/">a link</a>.`,
  );
  const [digest, date] = [digestOf(body), new Date().toISOString()];
  const requestHead = Buffer.from(`GET ${url.slice(seed.length - 1)} HTTP/1.1\r\n\r\n`);
  const head = Buffer.from('HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n');
  const about = { url, title, seed, via: seed, anchor: 'a link', depth: 2, digest, fetchedAt: date, ms: 20 };
  const response = { status: 200, outcome: 'fetched', contentType: 'text/html', charset: 'utf-8', bytes: body.length };
  return {
    kind: 'page',
    key: String(fingerprint(url)),
    record: { ...BLANK_RECORD, ...about, ...response },
    records: exchangeRecords({ url, date, address: '192.0.2.1', requestHead, head, body, digest }, true),
  };
}

async function build(data, records) {
  const folder = await CrawlFolder.create(data, 'bench');
  const writer = new ArchiveWriter(folder, { writer: 'bench', compress: true, software: 'weft' });
  for (let from = 0; from < records; from += BATCH) {
    const captures = Array.from({ length: Math.min(BATCH, records - from) }, (_, n) => capture(from + n));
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
