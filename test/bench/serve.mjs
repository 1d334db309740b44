// How long `weft serve` takes to start and to answer on a large crawl, and its peak memory. Linux only.
// Usage: node test/bench/serve.mjs [RECORDS]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Addresses } from '../../dist/libs/export/replay/addresses.js';

const REQUESTS = 200;
const records = Number(process.argv[2] ?? 1_000_000);
const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Asks for one of the pages that export.mjs builds. */
async function ask(replay, n) {
  const url = `https://site${n % 1000}.example/articles/${n}/a-title-of-the-usual-length`;
  const { host, port, pathname } = new URL(new Addresses(replay.host).replayed({ url, time: 'latest' }));
  const [response] = await once(get({ host: '127.0.0.1', port, path: pathname, headers: { host } }), 'response');
  if (!String(await response.toArray()).includes(`Article ${n}:`)) throw new Error(`${url} was not replayed.`);
}

async function measure(data, label) {
  const args = [pathOf('../../dist/apps/cli/main.js'), 'serve', '--data', data, '--port', '0', '--json'];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    let replay;
    const start = await timed(async () => {
      replay = new URL(JSON.parse(await once(child.stdout, 'data')).url);
    });
    const first = await timed(() => ask(replay, 0));
    const rest = await timed(async () => {
      for (let n = 0; n < REQUESTS; n++) await ask(replay, Math.floor((n * records) / REQUESTS));
    });
    const [, kib] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${child.pid}/status`, 'utf8'));
    const times = `start ${start.toFixed(0)} ms, first page ${first.toFixed(0)} ms, then ${(rest / REQUESTS).toFixed(1)} ms each`;
    console.log(`${label}: ${times}, ${Math.round((kib * 1024) / 1e6)} MB at most`);
  } finally {
    child.kill();
  }
}

const data = await mkdtemp(join(tmpdir(), 'weft-bench-'));
try {
  execFileSync(process.execPath, [pathOf('export.mjs'), '--build', data, String(records)]);
  await measure(data, 'With no look-up file yet');
  await measure(data, 'With it');
} finally {
  await rm(data, { recursive: true });
}
