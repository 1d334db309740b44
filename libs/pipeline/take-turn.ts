import type { Frontier, Lease } from '../frontier/index.ts';
import { type Capture, type LeaseStamp, sizeOfRecords } from '../storage/index.ts';
import type { Admission } from './admission.ts';
import { runChains } from './chains.ts';
import { respell } from './spellings.ts';
import { type LeaseHandle, type Tools, Turn } from './turn.ts';
import { TurnResult } from './turn-result.ts';
import type { Chains, Visit } from './visit.ts';

/** All that a worker brings to a turn. */
export interface TurnContext extends Tools {
  readonly frontier: Frontier;
  readonly chains: Chains;
  readonly admission: Admission;
  /** Resolves once the batch is durable. */
  store(captures: readonly Capture[], stamp: LeaseStamp, hold: LeaseHandle): Promise<void>;
  onVisit(visit: Visit): void;
}

/** Roughly what a link costs in memory until the commit. */
const LINK_BYTES = 300;

/** Visits a lease's URLs, stores what came, and only then commits. Returns how many URLs it committed. */
export async function takeTurn(lease: Lease, hold: LeaseHandle, kit: TurnContext): Promise<number> {
  const result = new TurnResult(kit.admission.sift);
  const turn = new Turn(lease, hold, kit, result);
  let visited = 0;
  for (const entry of lease.entries) {
    const tried = turn.isOver ? undefined : await runChains(kit.chains, entry, turn);
    if (!tried) break;
    const visit = entry.bare ? await respell(tried, turn) : tried;
    visited++;
    const offered = result.offers.size;
    result.settle(visit);
    kit.onVisit(visit);
    if (!hold.carry(sizeOfRecords(visit.warc) + (result.offers.size - offered) * LINK_BYTES)) break;
  }
  const links = await kit.admission.judge(result);
  const captures = [...result.captures, ...links.refusals];
  if (captures.length > 0) await kit.store(captures, { lease: lease.token, leasedAt: lease.leasedAt }, hold);
  if (!hold.isValid()) return 0;
  const { deferred, failed, counts } = result;
  const returned = lease.entries.slice(visited);
  const commit = { returned, deferred, failed, counts, links, cookies: turn.jar.changes(), pace: turn.pace(visited) };
  if (!(await kit.frontier.commit(lease, commit))) return 0;
  kit.admission.remember(links);
  return visited - deferred.length;
}
