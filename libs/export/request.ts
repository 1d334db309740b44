import type { EXPORT_OPTIONS, Parsed } from '../config/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import type { ExportDestination } from './destination.ts';
import { exportCrawl } from './export.ts';
import type { ExportOptions } from './job.ts';
import type { ExportSummary } from './summary.ts';

const isGiven = (value: unknown): boolean => Boolean(Array.isArray(value) ? value.length : value);

/** An export by the options of `weft export`. With `unique`, the crawl's index names the near-duplicates, if it has one. */
export async function exportAsAsked(
  folder: CrawlFolder,
  { out, overwrite, format, ...others }: Parsed<typeof EXPORT_OPTIONS>,
  destination: ExportDestination,
  signal?: AbortSignal,
): Promise<ExportSummary> {
  const given: Partial<ExportOptions> = Object.fromEntries(
    Object.entries(others).filter(([, value]) => isGiven(value)),
  );
  const hasIndex = others.unique && (await folder.has('index.sqlite'));
  const catalog = hasIndex ? (await import('../search/catalog/index.ts')).openCatalog(folder) : undefined;
  try {
    const copies = catalog && { placeAmongCopies: catalog.placeAmongCopies };
    return await exportCrawl(folder, { ...given, format, ...(signal && { signal }), ...copies }, destination);
  } finally {
    catalog?.close();
  }
}
