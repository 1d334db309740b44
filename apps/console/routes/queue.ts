import * as z from 'zod';
import { changeExcludes, summariseQueue } from '../../../libs/control/index.ts';
import { checkWritten } from '../crawl-request.ts';
import * as schemas from '../schemas.ts';
import { limit, route } from './route.ts';

const patterns = z.string().array().default([]);

export const QUEUE_ROUTES = [
  route({
    id: 'queue',
    method: 'get',
    path: '/crawls/:name/queue',
    summary: 'What waits, grouped by shape, as weft queue --json prints it.',
    input: z.strictObject({
      limit: limit(50),
      host: z.string().optional().describe('This host alone.'),
      match: z.string().optional().describe('Only URLs that match this pattern.'),
    }),
    output: schemas.queue,
    handle: ({ name, input }, { crawls }) =>
      crawls.ask(name, `queue ${JSON.stringify(input)}`, async (crawl) =>
        summariseQueue(crawl, { ...input, top: input.limit }, await crawls.findFolder(name)),
      ),
  }),
  route({
    id: 'changeExcludes',
    method: 'patch',
    path: '/crawls/:name/excludes',
    summary: 'Add exclude patterns and drop what waits, or take some back and queue what they refused.',
    input: z.strictObject({ add: patterns, remove: patterns }),
    output: schemas.excludeChange,
    async handle({ name, input }, { runs, setup }) {
      await checkWritten({ exclude: input.add }, setup);
      return runs.steer(name, (crawl, folder) => changeExcludes(crawl, folder, input));
    },
  }),
];
