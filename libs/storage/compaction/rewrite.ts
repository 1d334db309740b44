// Reads the logs to learn what survives, and then again to write it.
import { UserError } from '../../base/index.ts';
import { type CrawlFolder, type StoredFile, takeDamage } from '../folder/index.ts';
import { COMPACTED_DIRECTORY, type Compaction, type MoveList, type SizedFile } from '../page-log/compacted.ts';
import type { LogLine, LogSpan, LogView } from '../page-log/index.ts';
import type { Drafts } from './drafts.ts';
import { filesToEmpty, NeededBytes } from './reclaim.ts';
import { Relocator } from './relocator.ts';
import { isVersion, type Retention, VersionSurvey } from './retention.ts';
import { Survivors } from './survivors.ts';

/** One compaction in a running crawl copies at most this much, so that the next one is not held up for long. */
const MAX_COPIED_BYTES = 8_000_000_000;

interface RewritePlan {
  readonly view: LogView;
  readonly spans: readonly LogSpan[];
  readonly unsettled: ReadonlySet<string>;
  /** These stay as they are, and are not read. */
  readonly settledHistory: readonly SizedFile[];
  readonly retention: Retention | undefined;
  /** The WARC files that may be emptied. */
  readonly closedWarcs: readonly StoredFile[];
  readonly software: string;
  readonly detaches?: boolean;
  readonly isThorough?: boolean;
  readonly acceptsDamage?: boolean;
  readonly signal?: AbortSignal;
}

export interface Rewritten extends Pick<Compaction, 'latest' | 'history' | 'packs' | 'historyWholeSince'> {
  readonly newLogs: readonly SizedFile[];
  readonly moveList: MoveList | undefined;
  /** Lines, of the files that were read. */
  readonly kept: number;
  readonly dropped: number;
  /** Those of the dropped lines that retention took. */
  readonly droppedVersions: number;
  /** Bodies that were copied from baselines. */
  readonly imported: number;
}

async function* linesOf({ view, spans, settledHistory, signal }: RewritePlan): AsyncGenerator<readonly LogLine[]> {
  const rewritten = spans.filter((span) => !settledHistory.some(({ file }) => file === span.file));
  for await (const { lines } of view.read({ givesUnsettled: true, signal }, rewritten))
    yield lines.map(({ line }) => line);
}

/** Rewriting a damaged log would hide the loss, and remove what a backup could still mend. */
function refuseDamage(folder: CrawlFolder, { acceptsDamage }: RewritePlan): void {
  const damage = takeDamage(folder);
  if (!damage || acceptsDamage) return;
  throw new UserError(
    `${folder.name} was not compacted. ${damage} To go on without those lines: weft compact ${folder.name} --accept-loss`,
  );
}

async function chooseWarcs(
  folder: CrawlFolder,
  plan: RewritePlan,
  survivors: Survivors,
  relocator: Relocator,
): Promise<string[]> {
  const { closedWarcs, view, isThorough = false } = plan;
  if (closedWarcs.length === 0) return [];
  const needed = new NeededBytes();
  for await (const lines of linesOf(plan)) {
    for (const line of lines) {
      if (!(await survivors.destinationOf(line))) continue;
      for (const pointer of await relocator.needsOf(line)) needed.note(pointer);
    }
  }
  needed.close();
  // Requests are copied too, and the crawl needs room of its own.
  const room = folder.store ? Infinity : (await folder.disk()).free / 4;
  const maxBytes = Math.min(room, isThorough ? Infinity : MAX_COPIED_BYTES);
  return filesToEmpty(closedWarcs, needed, view.compaction, { maxBytes, isThorough });
}

export async function rewriteLogs(folder: CrawlFolder, drafts: Drafts, plan: RewritePlan): Promise<Rewritten> {
  const { view, unsettled, retention, settledHistory } = plan;
  const versions = retention && new VersionSurvey(retention, Date.now());
  const survivors = new Survivors(folder, unsettled, versions);
  const relocator = new Relocator(folder, view.compaction, drafts, plan);
  const logs = {
    latest: drafts.create(`${COMPACTED_DIRECTORY}/${drafts.stamp}-latest.jsonl`),
    history: drafts.create(`${COMPACTED_DIRECTORY}/${drafts.stamp}-history.jsonl`),
  };
  const counts = { kept: 0, dropped: 0, droppedVersions: 0 };
  let { historyWholeSince } = view.compaction;
  try {
    for await (const lines of linesOf(plan)) for (const line of lines) await survivors.note(line);
    refuseDamage(folder, plan);
    relocator.empty(await chooseWarcs(folder, plan, survivors, relocator));
    for await (const lines of linesOf(plan)) {
      for (const line of lines) {
        const destination = await survivors.destinationOf(line);
        if (destination) await logs[destination].append(`${JSON.stringify(await relocator.relocate(line))}\n`);
        counts[destination ? 'kept' : 'dropped']++;
        if (destination || !versions || !isVersion(line)) continue;
        counts.droppedVersions++;
        historyWholeSince = Math.max(historyWholeSince, Math.ceil(versions.oldestKeptOf(line) / 1000));
      }
    }
    refuseDamage(folder, plan);
  } finally {
    survivors.close();
  }
  const warcs = await relocator.finish();
  const history = await logs.history.finish();
  const latest = await logs.latest.finish();
  return {
    ...counts,
    ...warcs,
    historyWholeSince,
    imported: relocator.imported,
    latest: latest ?? null,
    history: history ? [...settledHistory, history] : settledHistory,
    newLogs: [history, latest].filter((log) => log !== undefined),
  };
}
