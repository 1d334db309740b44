// npm start [-- ARGUMENTS]: sets up, then is `weft ARGUMENTS` in this very process, so signals and the exit code are its.
import { demoArguments, hasSeeds } from '../demo/crawl.mjs';
import { serveDemo } from '../demo/site.mjs';
import { build, dependencies, fail, pathWithRedis, redis, say, setUp } from './setup/index.mjs';

const args = process.argv.slice(2);
const { env } = process;

await setUp([dependencies, build]).catch(fail);

// npm runs scripts in the package's folder, but paths are meant from where the command was typed.
if (env.npm_lifecycle_event === 'start' && env.INIT_CWD) process.chdir(env.INIT_CWD);
const { loadEnvFile } = await import('../dist/apps/cli/environment.js');
// The command reads the file again, and reports a bad one.
await loadEnvFile().catch(() => {});

const startsRedis =
  ['crawl', 'console'].includes(args[0] ?? 'crawl') &&
  !env.WEFT_REDIS?.trim() &&
  !args.some((word) => /^(--redis|--help|-h)(=|$)/.test(word));
if (startsRedis) await setUp([redis()]).catch(fail);
env.PATH = pathWithRedis();

if (args.length === 0 && hasSeeds(env)) process.argv.push('crawl');
else if (args.length === 0) {
  const url = await serveDemo('127.0.0.1', 0);
  say(`Crawling the demo site afresh, at ${url}. For a site of your choice: npm start -- crawl URL`);
  process.argv.push('crawl', ...demoArguments(url));
}
await import('../dist/apps/cli/main.js');
