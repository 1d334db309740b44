// Search and duplicates in Debian's translated manuals. docs/index-figures.md has the method.
// Usage: node test/eval/search.mjs /usr/share/doc/debian-handbook/html /usr/share/doc/apache2-doc/manual
import { openCatalog } from '../../dist/libs/search/catalog/index.js';
import { rebuildIndex } from '../../dist/libs/search/indexing/index.js';
import { capturesOf, folderOf, timed } from '../bench/folder.mjs';
import { randomFrom } from '../support/captor.mjs';

const [handbook, apache] = process.argv.slice(2);
if (!apache) {
  console.error('Usage: node test/eval/search.mjs HANDBOOK_HTML APACHE_MANUAL');
  process.exit(2);
}

async function indexed(directory) {
  const captures = [...capturesOf(directory, 'manual.test')];
  const folder = await folderOf(captures);
  await rebuildIndex(folder);
  const catalog = openCatalog(folder);
  const pages = [];
  for (const { record } of captures) pages.push({ url: record.url, ...(await catalog.page(record.url)) });
  return { catalog, pages };
}

const pathOf = (url) => new URL(url).pathname;

/** Words that ICU finds in the pages, against the pages in which ICU finds them. */
async function report(directory, language, letters, query) {
  const { catalog, pages } = await indexed(directory);
  const segmenter = new Intl.Segmenter(language, { granularity: 'word' });
  const holders = new Map();
  for (const { url, text } of pages.filter(({ copies }) => copies === 0)) {
    for (const run of text.match(letters) ?? []) {
      for (const { segment } of segmenter.segment(run)) {
        if (segment.length > 1) holders.set(segment, (holders.get(segment) ?? new Set()).add(url));
      }
    }
  }
  const random = randomFrom(1);
  let found = 0;
  let expected = 0;
  let slowest = 0;
  for (const [word, urls] of [...holders].filter(() => random() < 300 / holders.size)) {
    const hits = new Set(catalog.search(word, { limit: pages.length }).map(({ url }) => url));
    found += [...urls].filter((url) => hits.has(url)).length;
    expected += urls.size;
    slowest = Math.max(slowest, (await timed(() => catalog.search(word))).cpu);
  }
  const share = ((100 * found) / expected).toFixed(1);
  console.log(
    `${language}: ${share}% of ${expected} pages that hold a word are found; slowest ${Math.round(slowest * 1000)} ms of CPU`,
  );
  console.log(
    `  ${query}: ${catalog
      .search(query, { limit: 3 })
      .map(({ url }) => pathOf(url))
      .join(' ')}`,
  );
  catalog.close();
}

await report(`${handbook}/zh-CN`, 'zh-CN', /\p{sc=Han}+/gu, '防火墙');
await report(`${handbook}/zh-TW`, 'zh-TW', /\p{sc=Han}+/gu, '防火牆');
await report(`${handbook}/ja-JP`, 'ja', /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]+/gu, 'ファイアウォール');
await report(`${apache}/ko`, 'ko', /\p{sc=Hangul}+/gu, '가상호스트');

const { catalog, pages } = await indexed(handbook);
const nameOf = (url) => url.slice(url.lastIndexOf('/'));
const linesOf = ({ text }) => text.split('\n');
const english = new Map(pages.filter(({ url }) => url.includes('/en-US/')).map((page) => [nameOf(page.url), page]));
const untranslated = pages.filter((page) => {
  const original = english.get(nameOf(page.url));
  if (!original || original === page || page.text.length < 600) return false;
  const same = linesOf(page).filter((line) => original.text.includes(line));
  return same.join('\n').length >= 0.95 * page.text.length;
});
const grouped = untranslated.filter(({ url }) =>
  catalog.copies(url, { limit: 100 }).some((copy) => copy.url === english.get(nameOf(url)).url),
);
const groups = [...catalog.duplicates()];
const mixed = groups.filter(({ urls }) => new Set(urls.map(nameOf)).size > 1);
console.log(`${grouped.length} of ${untranslated.length} untranslated sections are grouped with the English one`);
console.log(`${mixed.length} of ${groups.length} groups hold different sections`);
catalog.close();
