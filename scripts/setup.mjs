// npm run setup [-- --yes --browser]: installs the dependencies, builds, and gets a Redis server, each only if need be.
// It gets a browser with --browser, and otherwise says how to.
import { build, dependencies, fail, redis, setUp, setUpBrowser } from './setup/index.mjs';

const yes = process.argv.includes('--yes');

await setUp([dependencies, build, redis({ yes })]).catch(fail);
await setUpBrowser({ isWanted: process.argv.includes('--browser'), yes }).catch(fail);
