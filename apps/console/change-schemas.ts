// What the API answers about a continuous crawl.
import * as z from 'zod';
import { named, record } from './schemas.ts';

const text = z.string();
const diff = text
  .nullable()
  .describe('The hunks of a unified diff. Null where a version is lacking or cannot be read.');

export const change = named('Change', {
  cursor: z.number(),
  at: text,
  url: text,
  title: text.nullable(),
  change: z.enum(['added', 'changed', 'gone']),
  diff,
});

const nextVisit = named('NextVisit', {
  dueAt: text.nullable().describe('Null while it is queued, or not planned yet.'),
  isQueued: z.boolean(),
  visitedAt: text,
  found: z.enum(['changed', 'unchanged', 'unconfirmed', 'trouble']).nullable(),
  detail: text.nullable(),
});

export const pageHistory = named('PageHistory', {
  total: z.number(),
  versions: z.object({ record, diff }).array(),
  nextVisit: nextVisit.nullable(),
});

export type ApiChange = z.infer<typeof change>;
export type ApiPageHistory = z.infer<typeof pageHistory>;
