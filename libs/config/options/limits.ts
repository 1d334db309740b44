import type { OptionTable } from '../option.ts';
import { inRange, orNone, parseDuration, parsedBy, parseSize, wholeNumber } from '../values.ts';
import { parseWindow } from '../window.ts';

/** When a crawl runs and ends, and what it may take. */
export const LIMITS_OPTIONS = {
  maxPages: { type: orNone(wholeNumber(1)), value: 'N', default: 'none', help: 'End after this many fetched URLs.' },
  maxPagesPerSeed: {
    type: orNone(wholeNumber(1, 1e6)),
    value: 'N',
    default: 'none',
    help: 'Fetch this many successful HTML pages for each seed.',
  },
  maxTime: {
    type: orNone(inRange(parseDuration, '1ms', '3650d')),
    value: 'DURATION',
    default: 'none',
    help: 'End after running this long. Pauses and stops do not count.',
  },
  queueMemory: {
    type: parsedBy((written) => (written === 'auto' ? null : inRange(parseSize, '1kB', '10000GB')(written))),
    value: 'SIZE',
    default: 'auto',
    help: "What the queues may take of Redis's memory before they spill to files. auto is half of its maxmemory, or 1GB.",
  },
  window: {
    type: orNone(parseWindow),
    value: 'HOURS',
    default: 'none',
    help: 'Crawl only in these hours, as in "01:00-06:00 Asia/Shanghai".',
  },
} as const satisfies OptionTable;
