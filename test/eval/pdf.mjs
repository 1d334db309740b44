// The share of the words that pdftotext finds in a PDF which Weft finds too, and whether a search finds the file.
//
//   apt-get install poppler-utils developers-reference debian-reference-zh-cn
//   npm run build && node test/eval/pdf.mjs [FILE.pdf…]
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const DEBIAN_FILES = [
  '/usr/share/developers-reference/developers-reference.pdf',
  '/usr/share/debian-reference/debian-reference.zh-cn.pdf',
];
const QUERY = '软件包';
const MAIN = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));

const files = process.argv.length > 2 ? process.argv.slice(2) : DEBIAN_FILES;
const data = mkdtempSync(join(tmpdir(), 'weft-pdf-'));
const run = async (program, ...args) => (await promisify(execFile)(program, args, { maxBuffer: 1e9 })).stdout;
const weft = async (...args) => run(process.execPath, MAIN, ...args, '--data', data);
const jsonLines = (text) => text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));

/** A word is a run of letters and digits, or one Chinese character. */
const wordsOf = (text) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{Script=Han}|[[\p{L}\p{N}]--\p{Script=Han}]+/gv) ?? [];

/** Each occurrence counts. */
function shareFound(wanted, found) {
  const left = new Map();
  for (const word of found) left.set(word, (left.get(word) ?? 0) + 1);
  const matched = wanted.filter((word) => left.get(word) > 0 && left.set(word, left.get(word) - 1));
  return `${((100 * matched.length) / wanted.length).toFixed(2)}%`;
}

const server = createServer(({ url }, response) => {
  const file = files[url.slice(1)];
  if (file) createReadStream(file).pipe(response.writeHead(200, { 'content-type': 'application/pdf' }));
  else response.writeHead(404).end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
try {
  const urls = files.map((_, at) => `http://127.0.0.1:${server.address().port}/${at}`);
  await weft('crawl', ...urls, '--name', 'pdf', '--max-depth', '0', '--max-body-size', '100MB');
  const pages = jsonLines(await weft('export', 'pdf', '--text'));
  const hits = jsonLines(await weft('search', 'pdf', QUERY, '--json'));
  for (const [at, file] of files.entries()) {
    const { title, text, unreadable } = pages.find(({ url }) => url === urls[at]);
    const wanted = wordsOf(await run('pdftotext', file, '-'));
    const found = wordsOf(text ?? '');
    console.log(`${basename(file)}: ${unreadable ?? title}`);
    console.log(`  ${shareFound(wanted, found)} of pdftotext's ${wanted.length} words`);
    console.log(`  ${shareFound([...new Set(wanted)], found)} of its distinct words`);
    console.log(`  ${QUERY} ${hits.some(({ url }) => url === urls[at]) ? 'finds' : 'does not find'} it`);
  }
} finally {
  server.close();
  rmSync(data, { recursive: true });
}
