import type { Chunks, ExportedFile, Job } from './job.ts';

/** The options that only some formats have a use for. */
export const formatOptions = ['skipped', 'text', 'names', 'select', 'remove'] as const;

/** A format's `write` checks its options when it is called, and reads nothing until it is iterated. */
export type Format = { readonly description: string; readonly takes?: readonly (typeof formatOptions)[number][] } & (
  | { readonly stream: () => Promise<{ write(job: Job): Chunks }> }
  | { readonly folder: () => Promise<{ write(job: Job): AsyncIterable<ExportedFile> }> }
);

export const formats = {
  jsonl: {
    description: 'A line of JSON for each URL.',
    takes: ['skipped', 'text'],
    stream: () => import('./jsonl.ts'),
  },
  csv: { description: 'A spreadsheet row for each URL.', takes: ['skipped', 'text'], stream: () => import('./csv.ts') },
  links: { description: 'A spreadsheet row for each link.', stream: () => import('./links.ts') },
  files: { description: 'A folder with each page as it came.', takes: ['names'], folder: () => import('./files.ts') },
  markdown: {
    description: "A folder with each page's main content as Markdown.",
    takes: ['select', 'remove'],
    folder: () => import('./markdown.ts'),
  },
  warc: { description: 'One WARC file of requests and responses.', stream: () => import('./warc.ts') },
  wacz: { description: 'An indexed web archive for replay.', takes: ['text'], stream: () => import('./wacz.ts') },
} satisfies Record<string, Format>;

export type ExportFormat = keyof typeof formats;

/** Each format's name with a line that describes it. */
export const exportFormats = Object.fromEntries(
  Object.entries(formats).map(([name, { description }]) => [name, description]),
) as Readonly<Record<ExportFormat, string>>;
