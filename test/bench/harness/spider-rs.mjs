// node spider-rs.mjs FOLDER SEEDS_FILE, where spider-rs is installed in FOLDER. Prints how many bodies it was given.
import { once } from 'node:events';
import { createWriteStream, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, seedsFile] = process.argv.slice(2);
const { Website } = createRequire(join(folder, 'package.json'))('@spider-rs/spider-rs');
const sizes = createWriteStream('sizes.jsonl');
const withBody = new Set();

// It also reports pages of which it has dropped the body.
function onPage(_error, page) {
  if (page?.statusCode !== 200 || !page.content) return;
  withBody.add(page.url);
  sizes.write(`${JSON.stringify({ url: page.url, size: page.content.length })}\n`);
}

const seeds = readFileSync(seedsFile, 'utf8').trim().split('\n');
await Promise.all(seeds.map((seed) => new Website(seed).withRespectRobotsTxt(true).build().crawl(onPage)));
// Calls of `onPage` may still be queued, and the library would keep the process alive for most of a minute.
let known;
do {
  known = withBody.size;
  await sleep(20);
} while (withBody.size > known);
await once(sizes.end(), 'close');
console.log(withBody.size);
process.exit();
