import { checkName } from '../name.ts';
import type { OptionTable } from '../option.ts';
import { choice, parsedBy } from '../values.ts';

/** What is asked for again. */
export const REVISIT_OPTIONS = {
  baseline: {
    type: parsedBy(checkName),
    value: 'EARLIER',
    help: 'Build on this earlier crawl, and download only what has changed.',
  },
  revisit: {
    type: choice('all', 'seeds'),
    value: 'WHAT',
    default: 'all',
    help: "Of a baseline's URLs, ask again for all, or only for the seeds.",
  },
} as const satisfies OptionTable;
