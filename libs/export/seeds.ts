import type { Chunks, ExportJob } from './job.ts';
import { report } from './report.ts';
import { type SeedReport, seedReports } from './seed-report/index.ts';

const HEADER = ['input', 'url', 'outcome', 'reason', 'status', 'pages'];

function rowOf({ row: { typed, problem }, end, pages }: SeedReport): unknown[] {
  return end
    ? [typed, end.url, end.outcome, end.reason, end.status, pages]
    : [typed, null, 'invalid', problem, null, 0];
}

export const write = (job: ExportJob): Chunks =>
  report(job, HEADER, seedReports(job.folder, job.options.signal), rowOf);
