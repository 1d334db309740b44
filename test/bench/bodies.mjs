// A worker's peak memory under large bodies, and that of the exports. docs/performance.md has the figures.
// Usage: node test/bench/bodies.mjs [MIX...] [-- FLAG...]    Linux only. The flags go to `weft crawl`.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { inScratch, start } from './harness/processes.mjs';

const WEFT = [process.execPath, fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url))];
const MB = 1e6;
const noise = randomBytes(MB);
const prose = Buffer.alloc(MB, `<p>${'The tide turns at noon. '.repeat(20)}<a href="/">home</a></p>\n`);
const repeated = (piece, count) => Array.from({ length: count }, () => piece);
const file = (pieces) => ({ headers: { 'content-type': 'application/zip' }, pieces });
const page = (pieces, coding = 'identity') => ({
  headers: { 'content-type': 'text/html', 'content-encoding': coding },
  pieces,
});

function bombs() {
  const spaces = Buffer.alloc(200 * MB, ' ');
  const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return [page([gzipSync(spaces)], 'gzip'), page([brotliCompressSync(spaces, { params })], 'br')];
}

/** Each gives one response for each host. */
const mixes = {
  files: () => repeated(file(repeated(noise, 9)), 60),
  huge: () => [file(repeated(noise, 450))],
  pages: () => repeated(page(repeated(prose, 9)), 60),
  bombs: () => repeated(bombs(), 50).flat(),
  hosts: () => repeated(file([noise.subarray(0, 0.9 * MB)]), 1000),
};

async function serve({ headers, pieces }, n) {
  const server = createServer((request, response) => {
    if (request.url !== '/') return response.writeHead(404).end();
    Readable.from(pieces).pipe(response.writeHead(200, headers));
  });
  const host = `127.7.${Math.floor(n / 250)}.${(n % 250) + 1}`;
  await once(server.listen(0, host), 'listening');
  return { server, url: `http://${host}:${server.address().port}/` };
}

/** The greatest high-water mark of a process and its descendants, in MB. */
function peakOf(pid) {
  try {
    const own = (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / MB;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return Math.max(own, ...children.map(peakOf));
  } catch {
    return 0;
  }
}

async function peakWhile(args, cwd) {
  const child = start([...WEFT, ...args], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  let peak = 0;
  const sampling = setInterval(() => {
    peak = Math.max(peak, peakOf(child.pid));
  }, 50);
  const [code] = await child.ended;
  clearInterval(sampling);
  if (code !== 0) throw new Error(`weft ${args[0]} gave ${code}`);
  return `${Math.round(peak)} MB`;
}

async function run(name, flags, cwd) {
  const sites = await Promise.all(mixes[name]().map(serve));
  writeFileSync(join(cwd, 'seeds.txt'), sites.map(({ url }) => url).join('\n'));
  const limit = name === 'huge' ? '500MB' : '10MB';
  const crawl = `crawl --seeds-file seeds.txt --name ${name} --workers 1 --no-index --timeout 5m --log-level warn`;
  const peaks = [`crawl ${await peakWhile([...crawl.split(' '), '--max-body-size', limit, ...flags], cwd)}`];
  for (const { server } of sites) server.close().closeAllConnections();
  for (const format of ['files', 'wacz']) {
    peaks.push(
      `${format} ${await peakWhile(['export', name, '--format', format, '--out', format, '--log-level', 'warn'], cwd)}`,
    );
  }
  const lines = execFileSync(WEFT[0], [WEFT[1], 'export', name, '--log-level', 'warn'], { cwd, encoding: 'utf8' })
    .trim()
    .split('\n');
  const fetched = lines.filter((line) => JSON.parse(line).outcome === 'fetched').length;
  console.log(`${name}: ${fetched} of ${sites.length} fetched; ${peaks.join(', ')}`);
}

const args = process.argv.slice(2);
const split = args.includes('--') ? args.indexOf('--') : args.length;
for (const name of split > 0 ? args.slice(0, split) : Object.keys(mixes)) {
  await inScratch((cwd) => run(name, args.slice(split + 1), cwd));
}
