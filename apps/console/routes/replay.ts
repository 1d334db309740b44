import * as z from 'zod';
import { route } from './route.ts';

export const REPLAY_ROUTES = [
  route({
    id: 'replay',
    method: 'post',
    path: '/crawls/:name/replay',
    summary:
      "What weft serve shows, at http://DOMAIN:PORT/ on the console's port. Whoever knows the domain can read the crawl.",
    output: z.object({ domain: z.string() }),
    handle: async ({ name }, { crawls, replays }) => ({
      domain: (await replays.open(await crawls.folder(name))).domain,
    }),
  }),
];
