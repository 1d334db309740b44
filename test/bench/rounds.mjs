// What a continuous crawl costs its readers, early and late. docs/compaction.md has the figures.
// Usage: node test/bench/rounds.mjs [URLS] [ROUNDS] [VERSIONS_KEPT]
// Each round visits every URL and finds one in twenty changed. The files are written and compacted as in a crawl.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { exportCrawl } from '../../dist/libs/export/index.js';
import { fingerprint } from '../../dist/libs/model/index.js';
import { compact, isCompactionDue, removeRetired } from '../../dist/libs/storage/compaction/index.js';
import {
  ArchiveWriter,
  archiveFilesOf,
  CrawlFolder,
  findRecord,
  updateLookup,
  writeVoidList,
} from '../../dist/libs/storage/index.js';
import { articleCapture, articleUrl } from './articles.mjs';
import { timed } from './folder.mjs';

const TURN = 100;
const CHANGES_EVERY = 20;
const RUNS = 5;

const [urls = 100_000, rounds = 100, versions] = process.argv.slice(2).map(Number);
const retention = { versions };
const data = await mkdtemp(join(tmpdir(), 'weft-bench-'));
const folder = await CrawlFolder.create(data, 'bench');
/** One set of records stands for every revisit's. */
const sample = articleCapture(0);
let clock = Date.now() * 1000;

function captureOf(n, round) {
  if (round === 1 || (n + round) % CHANGES_EVERY === 0) return articleCapture(n, ` of round ${round}`);
  const url = articleUrl(n);
  return { ...sample, kind: 'visit', key: fingerprint(url), record: { ...sample.record, url } };
}

/** A worker of its own for each round, which dies with a lease out. */
async function writeRound(round) {
  const id = `round${String(round).padStart(5, '0')}`;
  const writer = new ArchiveWriter(folder, { writer: id, compress: true, software: 'weft' });
  for (let from = 0; from < urls; from += TURN) {
    const captures = Array.from({ length: Math.min(TURN, urls - from) }, (_, n) => captureOf(from + n, round));
    await writer.write(captures, { lease: `${id}.${from}`, leasedAt: ++clock });
  }
  await writer.close();
  await writeVoidList(folder, [`${id}.lost`]);
}

async function compactIfDue() {
  if (!(await isCompactionDue(folder, retention))) return false;
  const nobody = async () => [];
  const askRetention = versions && (async () => retention);
  await compact(folder, { software: 'weft', askUnsettled: nobody, askWriters: nobody, askRetention });
  await removeRetired(folder);
  return true;
}

async function medianMs(action) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push((await timed(() => action(run))).wall * 1000);
  return times.sort((a, b) => a - b)[RUNS >> 1].toFixed(0);
}

async function exportAll() {
  const stream = new Writable({ write: (_, __, done) => done() });
  const { count } = await exportCrawl(folder.reopen(), { format: 'jsonl' }, { stream });
  if (count !== urls) throw new Error(`The export has ${count} of ${urls} URLs`);
}

async function report(when) {
  await updateLookup(folder);
  const why = await medianMs((run) => findRecord(folder.reopen(), fingerprint(articleUrl(run))));
  const exported = await medianMs(exportAll);
  const files = [...(await archiveFilesOf(folder)), ...(await folder.list('void'))];
  const describe = (some) => `${some.length} (${(some.reduce((sum, { size }) => sum + size, 0) / 1e6).toFixed(0)} MB)`;
  const warcs = files.filter(({ file }) => file.startsWith('warc/'));
  const others = files.filter((file) => !warcs.includes(file));
  console.log(
    `${when}: look-up ${why} ms, export ${exported} ms, WARC files ${describe(warcs)}, others ${describe(others)}`,
  );
}

try {
  const compactions = { count: 0, cpu: 0 };
  for (let round = 1; round <= rounds; round++) {
    await writeRound(round);
    const isShown = round === 2 || round === rounds;
    if (isShown) await report(`Round ${round}, before its compaction`);
    const { result, cpu } = await timed(compactIfDue);
    compactions.count += Number(result);
    compactions.cpu += cpu;
    if (isShown) await report(`Round ${round}, after it`);
  }
  console.log(
    `${compactions.count} compactions: ${((compactions.cpu * 1e6) / (urls * rounds)).toFixed(0)} µs of CPU a visit`,
  );
} finally {
  await rm(data, { recursive: true, force: true });
}
