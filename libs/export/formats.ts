import type { StoredRules } from '../extensions/rules/index.ts';
import type { Chunks, ExportedFile, ExportJob } from './job.ts';

/** The options that only some formats have a use for. */
export const FORMAT_OPTIONS = [
  'skipped',
  'text',
  'markdown',
  'meta',
  'chunkSize',
  'names',
  'select',
  'remove',
  'relativeLinks',
  'sync',
  'rows',
  'columns',
] as const;

/** A format's `write` checks its options when it is called, and reads nothing until it is iterated. */
export type FormatDefinition = {
  readonly description: string;
  /** What the format counts. `record` unless given. */
  readonly unit?: 'record' | 'row' | 'file' | 'chunk';
  /** Its rows are not records, so no filter acts on it. */
  readonly isReport?: true;
  readonly takes?: readonly (typeof FORMAT_OPTIONS)[number][];
} & (
  | { readonly stream: () => Promise<{ write(job: ExportJob): Chunks }> }
  | { readonly folder: () => Promise<{ write(job: ExportJob): AsyncIterable<ExportedFile> }> }
);

type Write = (job: ExportJob, rules: StoredRules) => Chunks;

/** Gives a format the crawl's rules as they stand now. */
const withRules = (load: () => Promise<Write>) => async () => ({
  async *write(job: ExportJob): Chunks {
    const { StoredRules } = await import('../extensions/rules/index.ts');
    yield* (await load())(job, await StoredRules.of(job.folder));
  },
});

/** For a format that shows fields, which must be those of the current rules. */
const withFields = (load: () => Promise<{ write: Write }>) =>
  withRules(async () => {
    const { write } = await load();
    return (job, rules) => write({ ...job, records: () => rules.current(job.records()) }, rules);
  });

export const FORMATS = {
  jsonl: {
    description: 'A line of JSON for each URL.',
    takes: ['skipped', 'text', 'markdown', 'meta', 'select', 'remove', 'rows', 'columns'],
    stream: withFields(() => import('./jsonl.ts')),
  },
  csv: {
    description: 'A spreadsheet row for each URL.',
    unit: 'row',
    takes: ['skipped', 'text', 'meta', 'rows', 'columns'],
    stream: withFields(() => import('./csv.ts')),
  },
  parquet: {
    description: 'A table with typed columns, and a row for each URL.',
    unit: 'row',
    takes: ['skipped', 'text', 'markdown', 'meta', 'select', 'remove', 'rows', 'columns'],
    stream: withFields(() => import('./parquet.ts')),
  },
  links: { description: 'A spreadsheet row for each link.', unit: 'row', stream: () => import('./links.ts') },
  edges: {
    description: "A spreadsheet row for each edge of the rules' graph.",
    unit: 'row',
    stream: withRules(async () => (await import('./edges.ts')).write),
  },
  'broken-links': {
    description: 'A spreadsheet row for each broken link.',
    isReport: true,
    unit: 'row',
    stream: () => import('./broken-links.ts'),
  },
  seeds: {
    description: 'A spreadsheet row for each row of the input.',
    isReport: true,
    unit: 'row',
    stream: () => import('./seeds.ts'),
  },
  files: {
    description: 'A folder with each page as it came.',
    unit: 'file',
    takes: ['names', 'sync'],
    folder: () => import('./files.ts'),
  },
  mirror: {
    description: 'A folder of pages that link to each other, to open in a browser.',
    unit: 'file',
    folder: () => import('./mirror/index.ts'),
  },
  markdown: {
    description: "A folder with each page's main content as Markdown.",
    unit: 'file',
    takes: ['select', 'remove', 'relativeLinks', 'sync'],
    folder: () => import('./markdown.ts'),
  },
  chunks: {
    description: 'A line of JSON for each piece of Markdown, cut at headings.',
    unit: 'chunk',
    takes: ['chunkSize', 'meta', 'select', 'remove'],
    stream: () => import('./chunks/index.ts'),
  },
  warc: { description: 'One WARC file of requests and responses.', stream: () => import('./archive/warc.ts') },
  wacz: {
    description: 'An indexed web archive for replay.',
    takes: ['text'],
    stream: () => import('./archive/wacz.ts'),
  },
} satisfies Record<string, FormatDefinition>;

export type ExportFormat = keyof typeof FORMATS;

/** Each format's name with a line that describes it. */
export const EXPORT_FORMATS = Object.fromEntries(
  Object.entries(FORMATS).map(([name, { description }]) => [name, description]),
) as Readonly<Record<ExportFormat, string>>;

/** Whether a format is written as a folder of files, and so cannot go to a stream. */
export const isFolderFormat = (name: string): boolean =>
  Object.hasOwn(FORMATS, name) && 'folder' in FORMATS[name as ExportFormat];

/** Whether a filter, or one of `FORMAT_OPTIONS`, applies to a format. */
export function takesOption(name: string, option: string): boolean {
  const { takes = [], isReport }: FormatDefinition = FORMATS[name as ExportFormat];
  return FORMAT_OPTIONS.some((each) => each === option) ? takes.some((each) => each === option) : !isReport;
}
