// How fast a large index answers. docs/index-figures.md has the method.
// Usage: node test/bench/search.mjs [PAGES]
import { availableParallelism } from 'node:os';
import { openCatalog } from '../../dist/libs/search/catalog/index.js';
import { rebuildIndex } from '../../dist/libs/search/indexing/index.js';
import { randomFrom } from '../support/captor.mjs';
import { capture, folderOf, timed } from './folder.mjs';

const PAGES = Number(process.argv[2] ?? 100_000);
const WORDS = 200;
const random = randomFrom(1);
/** By Zipf's law: the word `wN` is the Nth most common. */
const word = () => `w${Math.floor(100_000 ** random())}`;
const words = (length) => Array.from({ length }, word).join(' ');

function* pages() {
  for (let n = 0; n < PAGES; n++) {
    yield capture(`https://h${n % 100}.test/${n}`, words(WORDS), { contentType: 'text/plain', title: words(6) });
  }
}

const folder = await folderOf(pages());
const built = await timed(() => rebuildIndex(folder, { threads: availableParallelism() }));
console.log(
  `${PAGES} pages of ${WORDS} words, indexed in ${built.wall.toFixed(0)} s (${built.cpu.toFixed(0)} s of CPU)`,
);

const catalog = openCatalog(folder);
const five = (make) => [0, 1, 2, 3, 4].map(make);
const KINDS = [
  ['a word in 0.1% of the pages', five((n) => `w${17_000 + n}`)],
  ['a word in 1%', five((n) => `w${1700 + n}`)],
  ['a word in 10%', five((n) => `w${165 + n}`)],
  ['a word in 50%', five((n) => `w${23 + n}`)],
  ['a word in nearly all', five((n) => `w${1 + n}`)],
  ['a word in nearly all, on one host', five((n) => `w${1 + n}`), { host: 'h7.test' }],
  ['two words, each in 10%', five((n) => `w${165 + n} w${175 + n}`)],
  ['a rare word and two of the commonest', five((n) => `w1 w2 w${1700 + n}`)],
  ['two of the commonest words', five((n) => `w1 w${2 + n}`)],
  ['a phrase of words in 50%', five((n) => `"w${23 + n} w${29 + n}"`)],
  ['a phrase of the commonest words', five((n) => `"w1 w${2 + n}"`)],
];
for (const [kind, queries, options] of KINDS) {
  const times = [];
  for (const query of queries) times.push(await timed(() => catalog.search(query, options)));
  if (times.some(({ result }) => result.length === 0) && PAGES >= 100_000) throw new Error(`No hit for ${kind}`);
  const ms = (key, at) => (times.map((time) => time[key] * 1000).sort((a, b) => a - b)[at] ?? 0).toFixed(1).padStart(6);
  console.log(
    `${kind.padEnd(40)} median ${ms('wall', 2)} ms, worst ${ms('wall', 4)} ms; CPU median ${ms('cpu', 2)} ms`,
  );
}
catalog.close();
