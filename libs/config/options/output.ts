import type { OptionTable } from '../option.ts';
import { choice, yesOrNo } from '../values.ts';

/** How pages are stored and indexed. */
export const OUTPUT_OPTIONS = {
  compress: { type: choice('gzip', 'none'), value: 'KIND', default: 'gzip', help: 'Of the WARC files: gzip or none.' },
  noIndex: { type: yesOrNo, default: false, help: 'Build no search index.' },
} as const satisfies OptionTable;
