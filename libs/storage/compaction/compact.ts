// One compaction. It only adds files, and then takes effect by its manifest, so a kill at any instant loses nothing.
import { dirname } from 'node:path';
import { dependantsOf } from '../baseline/index.ts';
import { type CrawlFolder, type StoredFile, tryLock } from '../folder/index.ts';
import { type Compaction, manifestFileOf, readCompaction } from '../page-log/compacted.ts';
import { type LogSpan, LogView, type UnsettledLeases } from '../page-log/index.ts';
import { addToLookup, updateLookup } from '../page-log/lookup/index.ts';
import { ClosedFiles } from './closed.ts';
import { Drafts } from './drafts.ts';
import { DAY_MS, isRetentionDue } from './due.ts';
import { settledHistory } from './history.ts';
import { limitsVersions, type Retention } from './retention.ts';
import { removeRetired } from './retire.ts';
import { type Rewritten, rewriteLogs } from './rewrite.ts';

/** A line with a pointer that is out of date is corrected within two compactions. The others are for slow readers. */
const KEPT_MOVE_LISTS = 4;

export interface CompactionRequest {
  readonly askUnsettled: UnsettledLeases;
  /** The ids of the processes that may be writing. */
  askWriters(): Promise<Iterable<string>>;
  /** Asked once it is certain which lines are compacted, so that followers can catch up before any is dropped. */
  askRetention?(): Promise<Retention>;
  /** Names the new WARC files' writer. */
  readonly software: string;
  /** Copies in the bodies that lie in baselines. */
  readonly detaches?: boolean;
  /** Applies retention now, and frees every byte that it can. */
  readonly isThorough?: boolean;
  /** Goes on without the lines that are damaged, which are then never missed again. */
  readonly acceptsDamage?: boolean;
  readonly signal?: AbortSignal;
}

export interface CompactionReport extends Pick<Rewritten, 'kept' | 'dropped' | 'droppedVersions' | 'imported'> {
  /** The crawls that build on this one, and so kept its WARC files from being freed. */
  readonly dependants: readonly string[];
}

/** What there is to compact, as of one moment. */
interface Inventory {
  readonly view: LogView;
  /** The whole lines of the view's logs. */
  readonly spans: readonly LogSpan[];
  readonly logs: readonly StoredFile[];
  readonly warcs: readonly StoredFile[];
  readonly voidLists: readonly StoredFile[];
  readonly closed: ClosedFiles;
  readonly unsettled: ReadonlySet<string>;
}

/** The order matters: see ClosedFiles and LogView. A lease that ends between the two askings is taken for unsettled. */
async function takeInventory(folder: CrawlFolder, request: CompactionRequest): Promise<Inventory> {
  const warcs = request.askRetention ? await folder.list('warc') : [];
  const writers = [...(await request.askWriters())];
  const voidLists = await folder.list('void');
  const logs = await folder.list('log');
  const view = await LogView.of(folder, request.askUnsettled, { history: true });
  const spans = await view.spansPast(new Map());
  const unsettled = new Set([...view.unsettled].filter((lease) => !view.voidLeases.has(lease)));
  const holders = [...unsettled].map((lease) => lease.slice(0, lease.lastIndexOf('.')));
  const closed = new ClosedFiles(folder, [...writers, ...holders], logs);
  return { view, spans, logs, warcs, voidLists, closed, unsettled };
}

function manifestOf(inventory: Inventory, rewritten: Rewritten, now: number): Compaction {
  const { view, spans, logs, voidLists, closed, unsettled } = inventory;
  const previous = view.compaction;
  const { latest, history, packs, moveList, historyWholeSince } = rewritten;
  const absorbed = [
    ...logs.map(({ file }): [string, number] => [file, previous.absorbed[file] ?? 0]),
    ...spans.filter(({ file }) => file.startsWith('log/')).map(({ file, end }): [string, number] => [file, end]),
  ];
  // A worker that was thought dead may still write the lines of its void lease, but not a day later.
  const voidSince = [...view.voidLeases]
    .map((lease): [string, number] => [lease, previous.voidSince[lease] ?? now])
    .filter(([, since]) => now - since < DAY_MS);
  return {
    ...previous,
    generation: previous.generation + 1,
    latest,
    history,
    historyWholeSince,
    absorbed: Object.fromEntries(absorbed),
    voidSince: Object.fromEntries(voidSince),
    unsettled: [...unsettled],
    retiredLogs: Object.fromEntries(logs.filter(({ file }) => closed.has(file)).map(({ file, size }) => [file, size])),
    retired: [...voidLists.map(({ file }) => file), ...(moveList?.sources ?? [])],
    packs,
    moves: moveList ? [...previous.moves, moveList].slice(-KEPT_MOVE_LISTS) : previous.moves,
  };
}

/** Returns false if another machine's compaction of the same generation came first. */
async function publish(folder: CrawlFolder, compaction: Compaction): Promise<boolean> {
  if ((await readCompaction(folder)).generation >= compaction.generation) return false;
  const text = `${JSON.stringify(compaction)}\n`;
  const file = manifestFileOf(compaction.generation);
  await folder.raiseFormat();
  await folder.putUnlessTaken(file, text);
  return (await folder.text(file)) === text;
}

async function compactLocked(folder: CrawlFolder, request: CompactionRequest): Promise<CompactionReport | undefined> {
  const { detaches = false, isThorough = false, signal } = request;
  await removeRetired(folder);
  const inventory = await takeInventory(folder, request);
  const { view, spans, warcs, closed, unsettled } = inventory;
  const previous = view.compaction;
  const now = Date.now();
  const retention = await request.askRetention?.();
  const hasRetention = limitsVersions(retention);
  const appliesRetention = hasRetention && (isThorough || isRetentionDue(previous, now));
  const dependants = appliesRetention ? await dependantsOf(dirname(folder.path), folder) : [];
  // A turn that has outlasted a whole generation may hold a pointer that only an old list of moves explains.
  const hasOldTurn = previous.unsettled.some((lease) => unsettled.has(lease));
  const frees = appliesRetention && dependants.length === 0 && !hasOldTurn;
  const drafts = await Drafts.begin(folder, previous.generation + 1);
  try {
    const rewritten = await rewriteLogs(folder, drafts, {
      ...request,
      view,
      spans,
      unsettled,
      settledHistory: appliesRetention || detaches || request.acceptsDamage ? [] : settledHistory(previous.history),
      retention: appliesRetention ? retention : undefined,
      closedWarcs: frees ? warcs.filter(({ file }) => closed.has(file)) : [],
    }).catch(async (error: unknown) => {
      await drafts.withdraw();
      throw error;
    });
    const newLogs = rewritten.newLogs.map((log) => ({ ...log, modifiedAt: now }));
    await addToLookup(folder, newLogs, signal);
    const retentionAppliedAt = appliesRetention ? now : previous.retentionAppliedAt;
    const compaction = { ...manifestOf(inventory, rewritten, now), hasRetention, retentionAppliedAt };
    if (view.isOutdated || !(await publish(folder, compaction))) return undefined;
    await updateLookup(folder, signal);
    const { kept, dropped, droppedVersions, imported } = rewritten;
    return { kept, dropped, droppedVersions, imported, dependants };
  } finally {
    await drafts.close();
  }
}

/**
 * Replaces the logs by the lines that still matter. It is safe beside workers, readers and followers, and leaves the
 * replaced files to `removeRetired`. Undefined if another process is compacting.
 */
export async function compact(shared: CrawlFolder, request: CompactionRequest): Promise<CompactionReport | undefined> {
  const folder = shared.reopen();
  await folder.keepHere();
  const release = await tryLock(folder, 'compaction');
  return release && compactLocked(folder, request).finally(release);
}
