import type { StoredRules } from '../extensions/rules/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { spreadsheet } from './spreadsheet.ts';

export function write(job: ExportJob, rules: StoredRules): Chunks {
  const edges = rules.edges(job.records());
  async function* rows(): AsyncGenerator<string[]> {
    for await (const edge of edges) {
      job.count();
      yield edge;
    }
  }
  return spreadsheet(['from', 'to'], rows());
}
