// Reads every sitemap and feed in a folder, such as the samples of crawler-commons, after `npm run build`:
//   node test/eval/sitemaps.mjs FOLDER
// Each must be recognised, and give a URL for each entry that a plain text search counts in it. Nothing is fetched.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { isSitemap, readSitemap } from '../../dist/libs/content/index.js';

const SOURCE = 'https://example.com/file';

function entriesIn(body) {
  const text = (body[0] === 0x1f ? gunzipSync(body) : body).toString().replace(/<!--.*?-->/gs, '');
  return text.match(text.includes('<') ? /<(\w+:)?(url|sitemap|item|entry)[\s>]/g : /\S+/g)?.length ?? 0;
}

const folder = process.argv[2];
if (!folder) {
  console.error('Usage: node test/eval/sitemaps.mjs FOLDER');
  process.exit(2);
}
const rows = [];
for (const file of readdirSync(folder, { recursive: true }).filter((name) => /\.(xml|rss|txt|gz)$/.test(name))) {
  const body = readFileSync(join(folder, file));
  let urls = 0;
  for await (const batch of readSitemap(body, SOURCE)) urls += batch.length;
  rows.push({ file, recognised: isSitemap(body, SOURCE, null), entries: entriesIn(body), urls });
}
console.table(rows);
const right = rows.filter(({ recognised, entries, urls }) => recognised && urls > 0 && urls >= entries);
console.log(`${right.length} of ${rows.length} files, ${rows.reduce((sum, { urls }) => sum + urls, 0)} URLs`);
process.exitCode = rows.length > 0 && right.length === rows.length ? 0 : 1;
