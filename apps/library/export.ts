import { UsageError } from '../../libs/base/index.ts';
import { EXPORT_OPTIONS, parseOptions } from '../../libs/config/index.ts';
import { type ExportSummary, exportAsAsked } from '../../libs/export/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import { type Moment, writtenMoment } from './moment.ts';

type PlainFlags = {
  readonly [Key in Exclude<keyof typeof EXPORT_OPTIONS, 'out' | 'since' | 'at'>]?:
    | string
    | number
    | boolean
    | readonly (string | number)[];
};

/** The flags of `weft export`, in camel case. */
export interface ExportFlags extends PlainFlags {
  readonly out: string;
  readonly since?: Moment | undefined;
  readonly at?: Moment | undefined;
  readonly signal?: AbortSignal;
}

export function exportTo(folder: CrawlFolder, { signal, since, at, ...flags }: ExportFlags): Promise<ExportSummary> {
  const unknown = Object.keys(flags).find((key) => !Object.hasOwn(EXPORT_OPTIONS, key));
  if (unknown) throw new UsageError(`An export has no option ${JSON.stringify(unknown)}.`);
  const written = (moment: Moment | undefined): string | undefined =>
    moment === undefined ? undefined : writtenMoment(moment);
  const options = parseOptions(EXPORT_OPTIONS, { ...flags, since: written(since), at: written(at) });
  return exportAsAsked(folder, options, { path: options.out ?? '', overwrite: options.overwrite }, signal);
}
