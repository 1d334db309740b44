// The set-up that these arguments of `weft` need. Only a command that will start a Redis asks for a server.
import { build, dependencies, fail, redis, setUp, setUpBrowser } from '../setup/index.mjs';
import { enterSurroundings } from './surroundings.mjs';

const [command = 'crawl', ...args] = process.argv.slice(2);

await setUp([dependencies, build]).catch(fail);
await enterSurroundings();
const startsRedis =
  ['crawl', 'console'].includes(command) &&
  !process.env.WEFT_REDIS?.trim() &&
  !args.some((word) => /^(--redis|--help|-h)(=|$)/.test(word));
if (startsRedis) await setUp([redis()]).catch(fail);

const line = args.join(' ');
const renders =
  command === 'renderer' || (['crawl', 'try'].includes(command) && /--render[= ](auto|always)/.test(line));
if (renders && !/(^| )(--browser|--help|-h)\b/.test(line)) await setUpBrowser({ isWanted: true }).catch(fail);
