import { moduleContinues } from '../lists.ts';
import type { OptionTable } from '../option.ts';
import { choice, listOf, text } from '../values.ts';

/** Code and rules that act on pages. */
export const SCRAPING_OPTIONS = {
  plugins: {
    type: listOf(text),
    value: 'MODULE',
    repeatable: true,
    continues: moduleContinues,
    help: 'A plug-in: a file, or a package.',
  },
  unmatched: {
    type: choice('skip', 'follow'),
    value: 'MODE',
    default: 'skip',
    help: 'Where rules have next, follow or enqueue: skip or follow the links that they do not name.',
  },
} as const satisfies OptionTable;
