import type { SpillFiles } from './files.ts';
import type { Run } from './run.ts';

/** A sample takes about so many lines from each run that it reads. */
const LINES_A_READ = 200;

/** About `share` of the runs' lines, evenly spread. */
export async function sampleOfRuns(files: SpillFiles, runs: readonly Run[], share: number): Promise<string[]> {
  const total = runs.reduce((sum, { size }) => sum + size, 0);
  const wanted = Math.ceil(total * share);
  const reads = wanted >= total ? runs.length : Math.ceil(wanted / Math.min(LINES_A_READ, total / runs.length));
  const stride = runs.length / Math.min(reads, runs.length);
  const chosen = runs.filter((_, at) => at % stride < 1);
  const lineStride = Math.max(1, chosen.reduce((sum, { size }) => sum + size, 0) / wanted);
  const sample: string[] = [];
  for (const run of chosen) {
    for (const [at, { text }] of (await files.read(run)).entries()) if (at % lineStride < 1) sample.push(text);
  }
  return sample;
}
