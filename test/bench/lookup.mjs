// How long one URL takes to look up in a large crawl. docs/folder.md has the figures.
// Usage: node test/bench/lookup.mjs [PAGES] [s3://BUCKET/PREFIX]    A store takes the AWS_ variables.
// A real crawl of one page gives the folder and the Redis, and the other pages' log lines are then written beside it.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { fingerprint } from '../../dist/libs/model/index.js';
import {
  ArchiveWriter,
  CrawlFolder,
  findRecord,
  updateLookup,
  useAwsVariables,
} from '../../dist/libs/storage/index.js';
import { articleCapture, articleUrl } from './articles.mjs';
import { timed } from './folder.mjs';

const MAIN = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));
const WRITERS = 8;
const TURN = 100;
const RUNS = 11;

const [count = '1000000', store] = process.argv.slice(2);
const pages = Number(count);
const data = await mkdtemp(join(tmpdir(), 'weft-bench-'));
const weft = (...args) => promisify(execFile)(process.execPath, [MAIN, ...args, '--data', data]);

async function crawlOnePage() {
  const server = createServer((_, response) => response.end('One page.'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const flags = ['--name', 'bench', '--no-index', '--workers', '1', ...(store ? ['--store', store] : [])];
  await weft('crawl', `http://127.0.0.1:${server.address().port}/`, ...flags).finally(() => server.close());
  return CrawlFolder.find(data, 'bench');
}

/** Every tenth line is a refused link. No WARC record is stored, since a look-up reads none. */
function lineOf(n, template) {
  const url = articleUrl(n);
  const refusal = n % 10 === 0 && { outcome: 'skipped', reason: 'max-depth', status: null };
  const warc = { file: 'warc/20260101000000-0123abcd-00001.warc.gz', offset: n * 1000, length: 1000 };
  const record = { ...template.record, url, warc, ...refusal };
  return { kind: refusal ? 'refusal' : 'page', key: fingerprint(url), record, records: [] };
}

async function writeLogs(folder) {
  const template = articleCapture(0);
  const write = async (number) => {
    const writer = new ArchiveWriter(folder, { writer: `bench${number}`, compress: true, software: 'weft' });
    for (let from = number * TURN; from < pages; from += WRITERS * TURN) {
      const lines = Array.from({ length: Math.min(TURN, pages - from) }, (_, n) => lineOf(from + n, template));
      await writer.write(lines, { lease: `bench${number}.${from}`, leasedAt: from + 1 });
    }
    await writer.close();
  };
  await Promise.all(Array.from({ length: WRITERS }, (_, number) => write(number)));
}

async function report(name, action) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push((await timed(() => action(run))).wall * 1000);
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${times[RUNS >> 1].toFixed(0)} ms, at most ${times.at(-1).toFixed(0)} ms`);
}

/** Each look-up opens the folder anew, as a command does. */
async function lookUp(n, outcome) {
  const line = await findRecord(await CrawlFolder.find(data, 'bench'), fingerprint(articleUrl(n)));
  if (line?.outcome !== outcome) throw new Error(`Page ${n} is ${line?.outcome}, and should be ${outcome}`);
}

try {
  useAwsVariables(process.env);
  const folder = await crawlOnePage();
  await writeLogs(folder);
  const { cpu } = await timed(() => updateLookup(folder));
  const { size } = await stat(folder.pathOf('lookup.sqlite'));
  console.log(
    `Index of ${pages} lines: ${((cpu * 1e6) / pages).toFixed(1)} µs and ${(size / pages).toFixed(0)} bytes a line`,
  );
  const spread = (run) => 10 * Math.floor(((pages / 10) * run) / RUNS);
  await report('A page', (run) => lookUp(spread(run) + 1, 'fetched'));
  await report('A refused link', (run) => lookUp(spread(run), 'skipped'));
  await report('A URL that was never met', (run) => lookUp(pages + run, undefined));
  await report('weft why', (run) => weft('why', 'bench', articleUrl(spread(run) + 1)));
  await report('weft why --help, which only starts', () => weft('why', '--help'));
  await folder.remove();
} finally {
  await rm(data, { recursive: true, force: true });
}
