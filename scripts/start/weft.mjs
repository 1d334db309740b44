// `weft`, which with no arguments crawls what the variables name, or else the demo site.
import { demoArguments, dropProxyOption, hasSeeds } from '../../demo/crawl.mjs';
import { serveDemo } from '../../demo/site.mjs';
import { pathWithRedis, say } from '../setup/index.mjs';
import { enterSurroundings } from './surroundings.mjs';

await enterSurroundings();
process.env.PATH = pathWithRedis();

if (process.argv.length === 2) {
  process.argv.push('crawl');
  if (!hasSeeds(process.env)) {
    const url = await serveDemo('127.0.0.1', 0);
    say(`Crawling the demo site afresh, at ${url}. For a site of your choice: npm start -- crawl URL`);
    dropProxyOption(process.env);
    process.argv.push(...demoArguments(url));
  }
}
await import('../../dist/apps/cli/main.js');
