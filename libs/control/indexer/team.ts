import type { IndexerTeam } from '../../search/engine/index.ts';
import type { CrawlHandle } from '../crawl.ts';

/** An indexer that is in trouble counts as absent, so that those that can work take over its share. */
export const teamOf = ({ processes, inspection }: CrawlHandle, id: string): IndexerTeam => ({
  id,
  async others() {
    const working = (await processes.alive()).filter(({ role, trouble }) => role === 'indexer' && !trouble);
    return working.map((process) => process.id).filter((other) => other !== id);
  },
  unsettledLeases: () => inspection.unsettledLeases(),
});
