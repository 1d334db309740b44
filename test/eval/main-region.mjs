// Counts the paragraphs and headings of each page's marked main region that its text lacks.
// Usage: node test/eval/main-region.mjs FOLDER_OF_HTML
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio/slim';
import { readArticle } from '../../dist/libs/content/article/index.js';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node test/eval/main-region.mjs FOLDER_OF_HTML');
  process.exit(2);
}

/** Letters and digits alone are compared, since the text adds signs such as the ^ of an exponent. */
const lettersOf = (text) => text.normalize('NFKC').replace(/[^\p{L}\p{N}]+/gu, '');

let total = 0;
let missing = 0;
for (const name of readdirSync(folder, { recursive: true }).filter((each) => each.endsWith('.html'))) {
  const html = readFileSync(join(folder, name), 'utf8');
  const text = lettersOf(readArticle(html).text);
  const $ = load(html);
  for (const element of $('main, [role=main]').find('p, h1, h2, h3, h4, h5, h6')) {
    const letters = lettersOf($(element).text());
    if (!letters) continue;
    total++;
    if (text.includes(letters)) continue;
    missing++;
    console.log(`${name}: ${$(element).text().replace(/\s+/g, ' ').slice(0, 80)}`);
  }
}
console.log(`${missing} of ${total} paragraphs and headings are missing`);
