import { messageOf, UsageError } from '../../base/index.ts';
import { toEndOfLine } from '../lists.ts';
import { checkName } from '../name.ts';
import type { OptionTable } from '../option.ts';
import {
  choice,
  inRange,
  isSelector,
  listOf,
  orNone,
  parseDuration,
  parsedBy,
  text,
  textThat,
  wholeNumber,
} from '../values.ts';

const parseInterval = inRange(parseDuration, '100ms', '3650d');

function parseRecrawl(written: string): 'off' | 'auto' | number {
  if (written === 'off' || written === 'auto') return written;
  if (/\d/.test(written)) return parseInterval(written);
  throw new UsageError(`${JSON.stringify(written)} is not a duration, such as 6h or 1d, nor one of auto, off`);
}

/** So many requests in so much time. */
export interface RequestBudget {
  readonly requests: number;
  readonly ms: number;
}

/** `1000/h` is short for `1000/1h`. */
function parseBudget(written: string): RequestBudget {
  const [, count, span = ''] = /^(\d{1,12})\s*\/\s*(.+)$/.exec(written) ?? [];
  const requests = Number(count);
  if (!requests) throw new UsageError(`${JSON.stringify(written)} is not a budget. Write it like 5000/1d or 2/1s`);
  return { requests, ms: inRange(parseDuration, '1ms', '3650d')(/^[a-z]+$/i.test(span) ? `1${span}` : span) };
}

function parseRegExp(source: string): RegExp {
  try {
    return new RegExp(source, 'gm');
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** What is asked for again. */
export const REVISIT_OPTIONS = {
  baseline: {
    type: parsedBy(checkName),
    value: 'EARLIER',
    help: 'Build on this earlier crawl, and download only what has changed. latest is the last of a series.',
  },
  revisit: {
    type: choice('all', 'seeds'),
    value: 'WHAT',
    default: 'all',
    help: "Of a baseline's URLs, ask again for all, or only for the seeds.",
  },
  recrawl: {
    type: parsedBy(parseRecrawl),
    value: 'DURATION',
    default: 'off',
    help: 'Go on, and visit every page again at this interval. auto learns how often each one changes.',
  },
  recrawlMin: {
    type: parsedBy(parseInterval),
    value: 'DURATION',
    default: '1h',
    help: 'The shortest time between two visits to a page that Weft chooses.',
  },
  recrawlMax: {
    type: parsedBy(parseInterval),
    value: 'DURATION',
    default: '30d',
    help: 'The longest time between two visits to a page that Weft chooses.',
  },
  recrawlBudget: {
    type: orNone(parseBudget),
    value: 'N/DURATION',
    default: 'none',
    help: 'The most revisits in this time, as in 5000/1d. With none, auto makes as many as a daily round would.',
  },
  keepVersions: {
    type: orNone(wholeNumber(1, 1000)),
    value: 'N',
    default: 'none',
    help: 'Keep only this many versions of each page, the latest included, and free the space of the others.',
  },
  keepFor: {
    type: orNone(parseInterval),
    value: 'DURATION',
    default: 'none',
    help: 'Keep a version only this long after a newer one has replaced it, and then free its space.',
  },
  compareField: {
    type: listOf(text),
    value: 'FIELD',
    repeatable: true,
    help: 'A page has changed only if this field of its rules has.',
  },
  compareSelector: {
    type: listOf(textThat(isSelector, 'a CSS selector')),
    value: 'SELECTOR',
    repeatable: true,
    continues: toEndOfLine,
    help: 'A page has changed only if the text of these elements has.',
  },
  compareIgnore: {
    type: listOf(parsedBy(parseRegExp)),
    value: 'REGEXP',
    repeatable: true,
    continues: toEndOfLine,
    help: 'Text that matches is left out when versions are compared.',
  },
} as const satisfies OptionTable;
