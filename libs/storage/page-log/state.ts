// Which logs and which void leases there are, all as of one compaction.
import type { CrawlFolder, StoredFile } from '../folder/index.ts';
import { type Compaction, listCompacted, readCompaction, type SizedFile } from './compacted.ts';
import { readVoidLeases } from './void-lists.ts';

/** Asks Redis for the leases that are out, or were taken back and may not be in the folder's void lists yet. */
export type UnsettledLeases = () => Promise<Iterable<string>>;

export interface LogState {
  readonly compaction: Compaction;
  /** The compacted logs that there should be. */
  readonly compactedLogs: readonly SizedFile[];
  /** Those of them that there are, and then the workers' logs that have more than was absorbed. */
  readonly logs: readonly StoredFile[];
  readonly unsettled: ReadonlySet<string>;
  readonly voidLeases: ReadonlySet<string>;
}

/** The generation under which each folder's logs were last listed. */
const listedIn = new WeakMap<CrawlFolder, number>();

/** Spares a store's first listing the objects that were known in that generation. */
export function assumeListed(folder: CrawlFolder, generation: number, known: () => readonly StoredFile[]): void {
  if (listedIn.has(folder)) return;
  listedIn.set(folder, generation);
  folder.s3?.resetLogListing(known());
}

export async function readLogState(
  folder: CrawlFolder,
  askUnsettled?: UnsettledLeases,
  withHistory = false,
): Promise<LogState> {
  for (;;) {
    const expected = listedIn.get(folder) ?? 0;
    // The order matters: a lease is in Redis before it has lines, and leaves it only by a commit or for a void list.
    const written = await folder.list('log');
    const unsettled = new Set(await askUnsettled?.());
    const voidLeases = await readVoidLeases(folder);
    // Last, since a compaction that came meanwhile may have removed any of those files.
    const { compaction, files } = await listCompacted(folder);
    const { generation, latest, history, absorbed, voidSince } = compaction;
    listedIn.set(folder, generation);
    if (generation !== expected) {
      folder.s3?.resetLogListing();
      continue;
    }
    for (const lease in voidSince) voidLeases.add(lease);
    const compactedLogs = [...(withHistory ? history : []), ...(latest ? [latest] : [])];
    const present = compactedLogs.flatMap((log) => files.filter(({ file }) => file === log.file));
    // One that is missing is damage only if no compaction has just replaced it.
    if (present.length < compactedLogs.length && (await readCompaction(folder)).generation !== generation) continue;
    const logs = [...present, ...written.filter(({ file, size }) => size > (absorbed[file] ?? -1))];
    return { compaction, compactedLogs, logs, unsettled, voidLeases };
  }
}

/** The logs whose lines count, the compacted one first. */
export const listLogs = async (folder: CrawlFolder): Promise<readonly StoredFile[]> =>
  (await readLogState(folder)).logs;
