import type { Chunks, ExportJob } from './job.ts';
import { type BrokenLink, brokenLinks } from './link-check/index.ts';
import { report } from './report.ts';

const HEADER = ['from', 'to', 'anchor', 'status', 'reason'];

function rowOf({ from, to, anchor, status, reason, verdict }: BrokenLink): unknown[] {
  return [from, to, anchor, status, verdict === 'unverified' ? verdict : reason];
}

export const write = (job: ExportJob): Chunks =>
  report(job, HEADER, brokenLinks(job.folder, { signal: job.options.signal }), rowOf);
