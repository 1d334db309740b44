// node crawlee.mjs FOLDER SEEDS_FILE, where Crawlee is installed in FOLDER.
import { createWriteStream, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [folder, seedsFile] = process.argv.slice(2);
const { CheerioCrawler, Configuration, log } = createRequire(join(folder, 'package.json'))('@crawlee/cheerio');
const titles = createWriteStream('titles.jsonl');

log.setLevel(log.LEVELS.WARNING);
const options = {
  respectRobotsTxtFile: true,
  // The pool otherwise starts at one request, and never grows while its one core is busy.
  minConcurrency: 32,
  maxConcurrency: 64,
  useSessionPool: false,
  persistCookiesPerSession: false,
  async requestHandler({ request, $, enqueueLinks }) {
    titles.write(`${JSON.stringify({ url: request.url, title: $('title').text() })}\n`);
    await enqueueLinks();
  },
};
const crawler = new CheerioCrawler(options, new Configuration({ persistStorage: false, memoryMbytes: 4096 }));
await crawler.run(readFileSync(seedsFile, 'utf8').trim().split('\n'));
titles.end();
