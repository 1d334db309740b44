// The main text by the score of Scrapinghub's article extraction benchmark. docs/main-text.md has the method.
// Usage: node test/eval/article-benchmark.mjs CORPUS
// CORPUS holds ground-truth.json and html/ID.html.gz, as in github.com/scrapinghub/article-extraction-benchmark.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readArticle } from '../../dist/libs/content/article/index.js';

const [corpus] = process.argv.slice(2);
if (!corpus) {
  console.error('Usage: node test/eval/article-benchmark.mjs CORPUS');
  process.exit(2);
}

/** Each run of four words. A shorter text is one run. */
function runsOf(text) {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const length = words.length && Math.max(1, words.length - 3);
  return Array.from({ length }, (_, at) => words.slice(at, at + 4).join(' '));
}

/** A measure is NaN where its text is empty, and such a page is left out of that measure's mean. */
function score(found, expected) {
  const left = new Map();
  for (const run of expected) left.set(run, (left.get(run) ?? 0) + 1);
  let shared = 0;
  for (const run of found) {
    if (left.get(run) > 0) shared++;
    left.set(run, (left.get(run) ?? 0) - 1);
  }
  return { precision: shared / found.length, recall: shared / expected.length };
}

function mean(values) {
  const known = values.filter((value) => !Number.isNaN(value));
  return known.reduce((sum, value) => sum + value, 0) / known.length;
}

const truth = JSON.parse(readFileSync(join(corpus, 'ground-truth.json'), 'utf8'));
const scores = Object.entries(truth).map(([id, { articleBody }]) => {
  const html = gunzipSync(readFileSync(join(corpus, 'html', `${id}.html.gz`))).toString();
  const page = score(runsOf(readArticle(html).text), runsOf(articleBody));
  console.log(id.slice(0, 12), page.precision.toFixed(3), page.recall.toFixed(3));
  return page;
});
const precision = mean(scores.map((page) => page.precision));
const recall = mean(scores.map((page) => page.recall));
const f1 = (2 * precision * recall) / (precision + recall);
console.log(
  `${scores.length} pages: precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}, F1 ${f1.toFixed(3)}`,
);
