import type { OptionTable } from '../option.ts';
import { inRange, parseDuration, parsedBy, parseSize, wholeNumber } from '../values.ts';

export const DEFAULT_SEATS = 8;

const duration = (least: string, most: string) => parsedBy(inRange(parseDuration, least, most));

/** How hard a host is pressed, and for how long. */
export const PACE_OPTIONS = {
  delay: {
    type: parsedBy((written) => (written === 'auto' ? 'auto' : inRange(parseDuration, '0', '1d')(written))),
    value: 'DURATION',
    default: 'auto',
    help: 'The pause after a response, before the next request to its host. auto is twice the response time, within 250ms to 10s.',
  },
  hostConcurrency: {
    type: parsedBy(wholeNumber(1, 1000)),
    value: 'N',
    default: 1,
    help: 'Requests at once to one host, across the cluster. Each is followed by its own pause.',
  },
  ipConcurrency: {
    type: parsedBy(wholeNumber(1, 1e6)),
    value: 'N',
    default: DEFAULT_SEATS,
    help: 'Requests at once to one IP address, whatever their hosts.',
  },
  timeout: {
    type: duration('1ms', '1d'),
    value: 'DURATION',
    default: '30s',
    help: 'The deadline for a whole request.',
  },
  maxBodySize: {
    type: parsedBy(inRange(parseSize, '1B', '500MB')),
    value: 'SIZE',
    default: '10MB',
    help: 'Cut a body here, before and after decompression.',
  },
  retries: { type: parsedBy(wholeNumber(0, 100)), value: 'N', default: 3, help: 'More tries for a URL that fails.' },
  giveUp: {
    type: duration('0', '30d'),
    value: 'DURATION',
    default: '10m',
    help: 'Give up a host that fails this long.',
  },
  maxCrawlDelay: {
    type: duration('0', '1d'),
    value: 'DURATION',
    default: '60s',
    help: 'Skip a host whose robots.txt asks for a longer delay.',
  },
} as const satisfies OptionTable;
