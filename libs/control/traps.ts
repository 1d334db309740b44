import { TrapStore } from '../frontier/index.ts';
import { type TrapVerdict, verdictOf } from '../scope/traps/index.ts';
import type { CrawlHandle } from './crawl.ts';

const MAX_LISTED = 100;

/** The verdicts that have skipped most URLs. */
export async function trapVerdicts({ partitions }: Pick<CrawlHandle, 'partitions'>): Promise<TrapVerdict[]> {
  const hosts = await new TrapStore(partitions).mostTrapped(MAX_LISTED);
  return hosts
    .flatMap(({ host, groups }) =>
      [...groups].filter(([, { skipped }]) => skipped > 0).map(([shape, evidence]) => verdictOf(host, shape, evidence)),
    )
    .sort((a, b) => b.skipped - a.skipped)
    .slice(0, MAX_LISTED);
}
