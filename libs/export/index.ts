export type { ExportDestination } from './destination.ts';
export { exportCrawl } from './export.ts';
export { EXPORT_FORMATS, type ExportFormat, isFolderFormat, takesOption } from './formats.ts';
export type { ExportOptions } from './job.ts';
export { PAGE_FILTERS } from './report.ts';
export { exportAsAsked } from './request.ts';
export { describeExport, type ExportSummary } from './summary.ts';
