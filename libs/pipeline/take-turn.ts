import type { Lease } from '../frontier/index.ts';
import { sizeOfRecords } from '../storage/index.ts';
import { runChains } from './chains.ts';
import type { TurnContext } from './context.ts';
import { tryNextSpelling } from './spellings.ts';
import { type LeaseHandle, Turn } from './turn.ts';
import { TurnResult } from './turn-result.ts';
import { holding } from './visit-memory.ts';

/** Roughly what a link costs in memory until the commit. */
const LINK_BYTES = 300;

/** Visits a lease's URLs, stores what came, and only then commits. Returns how many URLs it committed. */
export async function takeTurn(lease: Lease, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const turn = new Turn(lease, handle, context, new TurnResult(context.admission));
  try {
    const visited = await visitEntries(turn, handle, context);
    turn.endVisit();
    return await holding(turn.result.candidates.size * LINK_BYTES, () => commitTurn(turn, visited, handle, context));
  } finally {
    turn.close();
  }
}

/** Returns how many of the lease's URLs there was time and room for. */
async function visitEntries(turn: Turn, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const { lease, result } = turn;
  const { chains } = context;
  let visited = 0;
  for (const entry of await context.admission.promoteChecks(lease.entries)) {
    const tried = turn.isOver ? undefined : await runChains(chains, entry, turn);
    if (!tried) break;
    const visit = entry.isSchemeGuessed ? await tryNextSpelling(tried, turn) : tried;
    const linksBefore = result.candidates.size;
    visited++;
    result.addVisit(visit);
    context.onVisit(visit);
    turn.endVisit();
    const newLinks = result.candidates.size - linksBefore;
    const postBytes = visit.links.reduce((sum, { carries }) => sum + (carries?.post?.body.length ?? 0), 0);
    if (!handle.retain(sizeOfRecords(visit.warc) + newLinks * LINK_BYTES + postBytes)) break;
  }
  return visited;
}

async function commitTurn(turn: Turn, visited: number, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const { lease, result } = turn;
  const { admission, frontier } = context;
  const links = await admission.judge(result);
  const captures = [...result.captures, ...links.refusals];
  if (captures.length > 0) await context.store(captures, { lease: lease.token, leasedAt: lease.leasedAt }, handle);
  if (!handle.isValid()) return 0;

  const isCommitted = await frontier.commit(lease, {
    returned: lease.entries.slice(visited),
    deferred: result.deferred,
    failed: result.failed,
    counts: result.counts,
    links,
    cookies: turn.jar.changes(),
    pace: turn.pacer.report(visited, lease.entries.length),
  });
  if (!isCommitted) return 0;
  admission.remember(links);
  return visited - result.deferred.length;
}
