// npm run setup [-- --yes]: installs the dependencies, builds, and gets a Redis server, each only if need be.
import { build, dependencies, fail, redis, setUp } from './setup/index.mjs';

await setUp([dependencies, build, redis({ yes: process.argv.includes('--yes') })]).catch(fail);
