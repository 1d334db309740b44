// How many constructed copies of real articles the index finds. docs/index-figures.md has the method.
// Usage: node test/eval/duplicates.mjs FOLDER_OF_HTML...
import { readArticle } from '../../dist/libs/content/article/index.js';
import { decodeText, sniffEncoding } from '../../dist/libs/content/index.js';
import { openCatalog } from '../../dist/libs/search/catalog/index.js';
import { rebuildIndex } from '../../dist/libs/search/indexing/index.js';
import { capture, folderOf, htmlFiles } from '../bench/folder.mjs';
import { randomFrom } from '../support/captor.mjs';

const directories = process.argv.slice(2);
if (directories.length === 0) {
  console.error('Usage: node test/eval/duplicates.mjs FOLDER_OF_HTML...');
  process.exit(2);
}

const MIN_WORDS = 100;
/** Corpora hold copies of their own. Articles that overlap less than this are different. */
const SAME_ARTICLE = 0.7;
const MOST_A_FOLDER = 300;
const random = randomFrom(1);
const pick = (items) => items[Math.floor(random() * items.length)];
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Not the index's own splitting, so that it does not judge itself. */
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
const piecesOf = (text) =>
  (text.match(/[\u4e00-\u9fff]+|[\p{sc=Latin}\d]+|[^\u4e00-\u9fff\p{sc=Latin}\d]+/gu) ?? []).flatMap((piece) =>
    /^[\u4e00-\u9fff]/.test(piece) ? Array.from(segmenter.segment(piece), ({ segment }) => segment) : [piece],
  );
const isWord = (piece) => /^[\u4e00-\u9fff\p{sc=Latin}\d]/u.test(piece);

function languageOf(words) {
  if (words.filter((word) => /^[\u4e00-\u9fff]/.test(word)).length > words.length / 2) return 'Chinese';
  return words.filter((word) => /^(the|of|and|is|to)$/i.test(word)).length > words.length / 20 ? 'English' : undefined;
}

function* articlesOf(directory) {
  const files = [...htmlFiles(directory)].filter(({ path }) => !path.endsWith('expected.html'));
  for (const { body } of files.filter(() => random() < MOST_A_FOLDER / files.length)) {
    const html = decodeText(body, sniffEncoding(body, 'text/html').charset);
    const { text } = readArticle(html);
    const pieces = piecesOf(text);
    const words = pieces.filter(isWord);
    const language = words.length >= MIN_WORDS && !/[\u3041-\u30fa]/.test(text) && languageOf(words);
    if (language) yield { html, pieces, words, language };
  }
}

/** Replaces, drops or adds this share of the words, rounded up. */
function edit({ pieces, words }, share) {
  const edited = [...pieces];
  const places = [...pieces.keys()].filter((at) => isWord(pieces[at]));
  for (let left = Math.ceil(words.length * share); left > 0; left--) {
    const [at] = places.splice(Math.floor(random() * places.length), 1);
    const other = pick(pick(articles).words);
    edited[at] = pick([other, '', `${pieces[at]} ${other}`]);
  }
  return edited.join('');
}

/** Another site's page: its own menus, teasers of other articles, a date and a line of credit within the article. */
function reprint(text, language) {
  const chinese = language === 'Chinese';
  const teaser = (length) =>
    escaped(
      pick(byLanguage[language])
        .words.slice(20, 20 + length)
        .join(chinese ? '' : ' '),
    );
  const list = (count, length) =>
    `<ul>${Array.from({ length: count }, (_, n) => `<li><a href="/${n}">${teaser(length)}</a>`).join('')}</ul>`;
  const year = 2000 + Math.floor(random() * 25);
  const month = 1 + Math.floor(random() * 12);
  const day = 1 + Math.floor(random() * 28);
  const date = chinese
    ? `${year}年${month}月${day}日 来源：网络转载`
    : `Posted on ${year}-${month}-${day} by the editors`;
  const body = `<p>${date}</p>${text
    .split('\n')
    .map((line) => `<p>${escaped(line)}</p>`)
    .join('')}`;
  const layout = pick([
    `<header><nav>${list(8, 2)}</nav></header><main><article>${body}</article></main><aside>${list(6, 8)}</aside>
      <footer>${teaser(25)}</footer>`,
    `<div id=top>${list(12, 1)}</div><div class=wrap><div class=c1>${body}</div><div class=c2>${list(10, 7)}</div></div>
      <div id=bottom>${teaser(12)} ${list(5, 2)}</div>`,
    `<table><tr><td>${list(20, 2)}<td>${body}<tr><td colspan=2>${teaser(8)}</table>`,
  ]);
  return `<!doctype html><title>${teaser(5)}</title><body>${layout}`;
}

/** The exact share of their runs of three words that two articles have in common. */
function overlap(one, other) {
  const runsOf = ({ words }) => new Set(words.slice(2).map((word, at) => `${words[at]} ${words[at + 1]} ${word}`));
  const a = runsOf(one);
  const b = runsOf(other);
  const shared = [...a].filter((run) => b.has(run)).length;
  return shared / (a.size + b.size - shared);
}

const articles = directories.flatMap((directory) => [...articlesOf(directory)]);
const byLanguage = { English: [], Chinese: [] };
for (const article of articles) byLanguage[article.language].push(article);
const percent = (count, of) => `${count} of ${of} (${((100 * count) / of).toFixed(1)}%)`;

// Each kind of copy has an index of its own, so that no copy is found by way of another.
for (const share of [0, 0.01, 0.02]) {
  const folder = await folderOf([
    ...articles.map(({ html }, at) => capture(`https://first.test/${at}`, `\ufeff${html}`)),
    ...articles.map((each, at) =>
      capture(`https://second.test/${at}`, `\ufeff${reprint(edit(each, share), each.language)}`),
    ),
  ]);
  await rebuildIndex(folder);
  const catalog = openCatalog(folder);
  const found = new Set();
  const joined = new Map();
  for (const { urls } of catalog.duplicates()) {
    const members = urls.map((url) => articles[new URL(url).pathname.slice(1)]);
    for (const [at, member] of members.entries()) {
      if (members.indexOf(member) < at) found.add(member);
      for (const other of members.filter((each) => each !== member)) {
        joined.set(member, Math.min(joined.get(member) ?? 1, overlap(member, other)));
      }
    }
  }
  catalog.close();
  console.log(`In another template, with ${share * 100}% of the words edited`);
  for (const [language, all] of Object.entries(byLanguage).filter(([, { length }]) => length > 0)) {
    const count = (test) => percent(all.filter(test).length, all.length);
    const alike = all.filter((each) => joined.has(each) && joined.get(each) >= SAME_ARTICLE).length;
    console.log(
      `  ${language}: copies found ${count((each) => found.has(each))}, ` +
        `wrongly joined ${count((each) => joined.get(each) < SAME_ARTICLE)}, joined to a copy in the corpus ${alike}`,
    );
  }
  if (joined.size > 0)
    console.log(`  The least overlap of joined articles is ${Math.min(...joined.values()).toFixed(2)}`);
}
