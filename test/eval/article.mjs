// Word-level F1 of the main text, and its CPU time. docs/main-text.md has the method.
// Usage: node test/eval/article.mjs CORPUS [FOLDER_OF_HTML...]
// CORPUS holds a folder for each page, with source.html and expected.html. The other folders are only timed.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { readArticle } from '../../dist/libs/content/article/index.js';

const [corpus, ...manuals] = process.argv.slice(2);
if (!corpus) {
  console.error('Usage: node test/eval/article.mjs CORPUS [FOLDER_OF_HTML...]');
  process.exit(2);
}

/** Each character of Chinese and Japanese counts as a word. */
const wordsOf = (text) => text.toLowerCase().match(/[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{N}])+/gu) ?? [];

function expectedText(html) {
  const $ = load(html);
  $('p, div, li, dt, dd, td, th, br, pre, h1, h2, h3, h4, h5, h6').before(' ').after(' ');
  return $.text();
}

function score(found, expected) {
  const left = new Map();
  for (const word of expected) left.set(word, (left.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of found) {
    if (left.get(word) > 0) shared++;
    left.set(word, (left.get(word) ?? 0) - 1);
  }
  const f1 = (2 * shared) / (found.length + expected.length || 1);
  return { precision: shared / (found.length || 1), recall: shared / (expected.length || 1), f1 };
}

function time(label, pages) {
  const start = process.cpuUsage();
  const empty = pages.filter((html) => readArticle(html).text === '').length;
  const { user, system } = process.cpuUsage(start);
  const ms = ((user + system) / 1000 / pages.length).toFixed(2);
  console.log(`${label}: ${pages.length} pages, ${ms} ms of CPU a page, ${empty} with no text`);
}

const names = readdirSync(corpus).filter((name) => existsSync(join(corpus, name, 'expected.html')));
const read = (name, file) => readFileSync(join(corpus, name, file), 'utf8');
const sources = names.map((name) => read(name, 'source.html'));
const scores = names.map((name, index) =>
  score(wordsOf(readArticle(sources[index]).text), wordsOf(expectedText(read(name, 'expected.html')))),
);
const measures = ['precision', 'recall', 'f1'];
const print = (name, value) => console.log(name.padEnd(32), measures.map((key) => value(key).toFixed(3)).join('  '));
console.log(''.padEnd(32), 'prec.  recall F1');
for (const [index, name] of names.entries()) print(name, (key) => scores[index][key]);
print('mean', (key) => scores.reduce((sum, each) => sum + each[key], 0) / scores.length);

time(corpus, sources);
for (const folder of manuals) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true });
  const pages = files.filter((file) => file.isFile() && file.name.endsWith('.html'));
  time(
    folder,
    pages.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')),
  );
}
