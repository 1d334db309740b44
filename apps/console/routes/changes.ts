import * as z from 'zod';
import { EXPORT_OPTIONS } from '../../../libs/config/index.ts';
import * as schemas from '../change-schemas.ts';
import { HttpError } from '../http-error.ts';
import { limit, paging, reading, route } from './route.ts';
import { spellingsOf, typedUrl } from './url.ts';

const MOST = 100;

export const CHANGES_ROUTES = [
  route({
    id: 'changes',
    method: 'get',
    path: '/crawls/:name/changes',
    summary: 'What a crawl with recrawl has found added, changed or gone, as weft changes --json prints it.',
    input: z.strictObject({
      since: EXPORT_OPTIONS.since.type.optional().describe('A cursor, for the changes after it, or a time.'),
      before: z.coerce.number({ error: 'Give a cursor' }).int().optional().describe('Only changes before this cursor.'),
      order: z.enum(['oldest', 'newest']).default('oldest').describe('Which come first.'),
      limit: limit(50, MOST),
    }),
    output: schemas.change.array(),
    handle: ({ name, input }, services) =>
      reading('changes')({ name, input: { ...input, redis: services.setup.machine.redis } }, services),
  }),
  route({
    id: 'pageHistory',
    method: 'get',
    path: '/crawls/:name/page/history',
    summary: "A page's versions, newest first, and when it is next due.",
    input: z.strictObject({ url: typedUrl, ...paging, limit: limit(20, MOST) }),
    output: schemas.pageHistory,
    async handle({ name, input }, services) {
      const { redis } = services.setup.machine;
      for (const url of spellingsOf(input.url)) {
        const history = await reading('history')({ name, input: { ...input, url, redis } }, services);
        if (history.total > 0) return history;
      }
      throw new HttpError(404, `The crawl ${name} has no version of ${input.url}.`);
    },
  }),
];
