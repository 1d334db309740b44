export type { Destination } from './destination.ts';
export { exportCrawl } from './export.ts';
export { type ExportFormat, exportFormats } from './formats.ts';
export type { ExportOptions } from './job.ts';
