import type { Frontier, Lease } from '../frontier/index.ts';
import type { Capture, Stamp } from '../storage/index.ts';
import type { Admission } from './admission.ts';
import { runChains } from './chains.ts';
import { respell } from './spellings.ts';
import { type Hold, type Tools, Turn } from './turn.ts';
import { Ledger } from './turn-result.ts';
import type { Chains, Visit } from './visit.ts';

/** All that a worker brings to a turn. */
export interface Kit extends Tools {
  readonly frontier: Frontier;
  readonly chains: Chains;
  readonly admission: Admission;
  /** Resolves once the batch is durable. */
  store(captures: readonly Capture[], stamp: Stamp, hold: Hold): Promise<void>;
  onVisit(visit: Visit): void;
}

/** Roughly what a link costs in memory until the commit. */
const LINK_BYTES = 300;

/** Visits a lease's URLs, stores what came, and only then commits. Returns how many URLs it committed. */
export async function takeTurn(lease: Lease, hold: Hold, kit: Kit): Promise<number> {
  const ledger = new Ledger(kit.admission.sift);
  const turn = new Turn(lease, hold, kit, ledger);
  let visited = 0;
  for (const entry of lease.entries) {
    const tried = turn.isOver ? undefined : await runChains(kit.chains, entry, turn);
    if (!tried) break;
    const visit = entry.bare ? await respell(tried, turn) : tried;
    visited++;
    const offered = ledger.offers.size;
    ledger.settle(visit);
    kit.onVisit(visit);
    if (!hold.carry((visit.warc?.response.length ?? 0) + (ledger.offers.size - offered) * LINK_BYTES)) break;
  }
  const links = await kit.admission.judge(ledger);
  const captures = [...ledger.captures, ...links.refusals];
  if (captures.length > 0) await kit.store(captures, { lease: lease.token, leasedAt: lease.leasedAt }, hold);
  if (!hold.isValid()) return 0;
  const { deferred, failed, counts } = ledger;
  const returned = lease.entries.slice(visited);
  const commit = { returned, deferred, failed, counts, links, cookies: turn.jar.changes(), pace: turn.pace(visited) };
  if (!(await kit.frontier.commit(lease, commit))) return 0;
  kit.admission.remember(links);
  return visited - deferred.length;
}
