// Writes crawl.schema.json from the built table of options. Run it after a change to the options.
import { writeFileSync } from 'node:fs';
import { crawlFileSchema } from '../dist/libs/config/index.js';

writeFileSync(new URL('../crawl.schema.json', import.meta.url), `${JSON.stringify(crawlFileSchema(), null, 2)}\n`);
