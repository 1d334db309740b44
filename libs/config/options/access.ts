import type { OptionTable } from '../option.ts';
import { parseBasicAuth, parseHeader } from '../secrets.ts';
import { listOf, parsedBy, text, yesOrNo } from '../values.ts';

/** What a crawl may do as a user of a site. */
export const ACCESS_OPTIONS = {
  basicAuth: {
    type: listOf(parsedBy(parseBasicAuth)),
    value: 'USER:PASSWORD',
    repeatable: true,
    secret: true,
    help: "Basic authentication, sent only to the seeds' origin, or to one that is written before it.",
  },
  header: {
    type: listOf(parsedBy(parseHeader)),
    value: 'HEADER',
    repeatable: true,
    secret: true,
    help: '"Name: value", sent only to the seeds\' origin, or to one that is written before it.',
  },
  cookies: { type: text, value: 'FILE', help: "A browser's cookies.txt. Each worker reads it at this path." },
  followActions: {
    type: yesOrNo,
    default: false,
    help: 'Also follow links that could change something, such as Delete.',
  },
} as const satisfies OptionTable;
