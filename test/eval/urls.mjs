// Checks links against a corpus: web-platform-tests' urltestdata.json, and parse5's tree of every .html file.
// Usage: npm run build && node test/eval/urls.mjs FOLDER...
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { decodeText, readHtml } from '../../dist/libs/content/index.js';
import { isHttp, linkResolver, resolveLink } from '../../dist/libs/model/index.js';
import { readWithParse5 } from './parse5-oracle.mjs';

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error('Usage: node test/eval/urls.mjs FOLDER... (holding urltestdata.json or .html files)');
  process.exit(2);
}

const counts = {};
function count(verdict, detail) {
  counts[verdict] = (counts[verdict] ?? 0) + 1;
  if (detail) console.log(`${verdict}: ${detail}`);
}

/** A link has no fragment and no user:password. */
const asLink = (href) => href?.split('#')[0].replace(/^(https?:\/\/)[^/]*@/, '$1');

function checkUrls(file) {
  for (const { input, base, href, failure } of JSON.parse(readFileSync(file, 'utf8'))) {
    if (!failure && !(href && isHttp(href))) continue;
    const kind = failure ? 'non-URLs' : 'http(s) URLs';
    // A case without a base is absolute, so any other scheme's base will do.
    const against = base ?? 'about:blank';
    const found = [resolveLink(input, against), linkResolver(against)(input)];
    const allAre = (expected) => found.every((url) => url === asLink(expected));
    if (allAre(href)) count(`${kind} right`);
    else if (allAre(URL.parse(input, against)?.href)) count(`${kind} as Node's parser has them`);
    else count('wrong', JSON.stringify({ input, base, href, found }));
  }
}

function checkPage(file) {
  const url = 'http://site.example/a/b/page.html';
  const body = readFileSync(file);
  const { title, links, encoding } = readHtml(body, { url, contentType: 'text/html', agents: [] });
  const expected = readWithParse5(decodeText(body, encoding.charset), url);
  if (isDeepStrictEqual({ title, urls: links.map((link) => link.url) }, expected)) count('pages equal to parse5');
  else count('wrong', file);
}

for (const folder of folders) {
  for (const name of readdirSync(folder, { recursive: true })) {
    if (name.endsWith('urltestdata.json')) checkUrls(join(folder, name));
    else if (name.endsWith('.html')) checkPage(join(folder, name));
  }
}
console.log(counts);
process.exitCode = Object.keys(counts).length > 0 && !counts.wrong ? 0 : 1;
