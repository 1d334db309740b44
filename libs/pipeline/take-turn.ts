import { FrontierError, type Lease } from '../frontier/index.ts';
import type { QueueEntry, Refusal } from '../model/index.ts';
import { sizeOfRecords } from '../storage/index.ts';
import { runChains } from './chains.ts';
import type { TurnContext } from './context.ts';
import { tryNextSpelling } from './spellings.ts';
import { type LeaseHandle, Turn } from './turn.ts';
import { TurnResult } from './turn-result.ts';
import type { Visit } from './visit.ts';
import { holding } from './visit-memory.ts';

/** Roughly what a link costs in memory until the commit. */
const LINK_BYTES = 300;

const REST_AFTER_REDIS_ERROR_MS = 2000;

/** Visits a lease's URLs, stores what came, and only then commits. Returns how many URLs it committed. */
export async function takeTurn(lease: Lease, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const turn = new Turn(lease, handle, context, new TurnResult(context.admission));
  try {
    const visited = await visitEntries(turn, handle, context).finally(() => turn.releaseHost());
    turn.endVisit();
    return await holding(turn.result.candidates.size * LINK_BYTES, () => commitTurn(turn, visited, handle, context));
  } finally {
    turn.close();
  }
}

/** A crawl that has all its pages goes on revisiting them, and what else waits must make way. */
const refusalIfFull = ({ isFull }: Lease, { revisit }: QueueEntry): Refusal | undefined =>
  isFull && !revisit ? { reason: 'page-limit' } : undefined;

/** Returns how many of the lease's URLs there was time and room for. */
async function visitEntries(turn: Turn, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const { lease, result } = turn;
  let visited = 0;
  for (const entry of await context.admission.promoteChecks(lease.entries)) {
    const refusal = context.admission.refusalOfWaiting(entry) ?? refusalIfFull(lease, entry);
    if (refusal) {
      result.addDropped({ entry, refusal });
      visited++;
      continue;
    }
    // A visit that waited itself would grow old, and keep all that it then reads until a full garbage collection.
    if (visited > 0 && !turn.isOver) await turn.rest();
    const next = turn.isOver ? 'unvisited' : await visitAndKeep(entry, turn, handle, context);
    if (next !== 'unvisited') visited++;
    if (next !== 'go-on') break;
  }
  return visited;
}

/** A function of its own, since a loop's variable would keep each page in memory through the gap before the next. */
async function visitAndKeep(
  entry: QueueEntry,
  turn: Turn,
  handle: LeaseHandle,
  context: TurnContext,
): Promise<'unvisited' | 'go-on' | 'stop'> {
  const { result } = turn;
  const visit = await visitOne(entry, turn, context);
  if (!visit) return 'unvisited';
  const linksBefore = result.candidates.size;
  result.addVisit(visit);
  context.onVisit(visit);
  turn.endVisit();
  const newLinks = result.candidates.size - linksBefore;
  const postBytes = visit.links.reduce((sum, { carries }) => sum + (carries?.post?.body.length ?? 0), 0);
  const hasRoom = handle.retain(sizeOfRecords(visit.warc) + newLinks * LINK_BYTES + postBytes);
  return hasRoom && !context.admission.findsEarlierBand(visit) ? 'go-on' : 'stop';
}

/** Undefined if the URL goes back to the queue as it was. */
async function visitOne(entry: QueueEntry, turn: Turn, context: TurnContext): Promise<Visit | undefined> {
  try {
    const visit = await runChains(context.chains, entry, turn);
    return visit && entry.isSchemeGuessed ? await tryNextSpelling(visit, turn) : visit;
  } catch (error) {
    if (!(error instanceof FrontierError)) throw error;
    context.warn(`${error.message}. Its URL waits, and is tried again.`);
    turn.end(REST_AFTER_REDIS_ERROR_MS);
    return undefined;
  }
}

async function commitTurn(turn: Turn, visited: number, handle: LeaseHandle, context: TurnContext): Promise<number> {
  const { lease, result } = turn;
  const { admission, frontier } = context;
  const links = await admission.judge(result);
  const captures = [...result.captures, ...links.refusals];
  if (captures.length > 0) await context.store(captures, { lease: lease.token, leasedAt: lease.leasedAt }, handle);
  if (!handle.isValid()) return 0;

  const commit = {
    returned: [...result.handedOver, ...lease.entries.slice(visited)],
    postponed: result.postponed,
    traps: result.trapLearner?.lessons() ?? { changes: [], marks: [] },
    deferred: result.deferred,
    failed: result.failed,
    dropped: result.dropped,
    counts: result.counts,
    links,
    cookies: turn.jar.changes(),
    pace: turn.pacer.report(visited, lease.entries.length),
  };
  const isCommitted = await frontier.commit(
    lease,
    commit,
    (...next) => turn.mayBeFollowed && handle.takesNext(...next),
  );
  if (!isCommitted) return 0;
  admission.remember(links);
  for (const act of result.afterCommit) act();
  return visited - result.deferred.length - result.handedOver.length - result.postponed.length;
}
