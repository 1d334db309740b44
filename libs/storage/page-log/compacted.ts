// A compaction takes effect at the instant when its manifest, `compacted/GENERATION.json`, appears.
import { UserError } from '../../base/index.ts';
import { type CrawlFolder, damageAt, type StoredFile } from '../folder/index.ts';

export const COMPACTED_DIRECTORY = 'compacted';

export type SizedFile = Pick<StoredFile, 'file' | 'size'>;

/** A list of the WARC records that one compaction copied. */
export interface MoveList extends SizedFile {
  /** The files that they were in. */
  readonly sources: readonly string[];
}

/** How a crawl's files stand after its last compaction. Times are in milliseconds. */
export interface Compaction {
  /** 0 before the first. */
  readonly generation: number;
  /** The lines that count. */
  readonly latest: SizedFile | null;
  /** The superseded versions, oldest first. */
  readonly history: readonly SizedFile[];
  /** For each of the workers' logs, the bytes that those files stand for. */
  readonly absorbed: Readonly<Record<string, number>>;
  /** When each void lease was first seen here. */
  readonly voidSince: Readonly<Record<string, number>>;
  /** The leases that were neither committed nor void. Their lines were copied, and hid no others. */
  readonly unsettled: readonly string[];
  /** The logs to remove, unless they have grown past these sizes. */
  readonly retiredLogs: Readonly<Record<string, number>>;
  /** The void lists and WARC files to remove. */
  readonly retired: readonly string[];
  /** For each WARC file that a compaction wrote, the bytes that lines pointed to then. */
  readonly packs: Readonly<Record<string, number>>;
  /** Oldest first. */
  readonly moves: readonly MoveList[];
  readonly hasRetention: boolean;
  readonly retentionAppliedAt: number;
  /** No version that was current at this time or since has been dropped. 0 if none ever was. */
  readonly historyWholeSince: number;
}

const NO_COMPACTION: Compaction = {
  generation: 0,
  latest: null,
  history: [],
  absorbed: {},
  voidSince: {},
  unsettled: [],
  retiredLogs: {},
  retired: [],
  packs: {},
  moves: [],
  hasRetention: false,
  retentionAppliedAt: 0,
  historyWholeSince: 0,
};

export const isCompacted = (file: string): boolean => file.startsWith(`${COMPACTED_DIRECTORY}/`);

/** It starts the names of a compaction's files, which so sort by age. */
export const generationName = (generation: number): string => String(generation).padStart(8, '0');

/** Of the compaction that wrote a file. Undefined for a worker's file. */
export function generationOf(file: string): number | undefined {
  const digits = /^(?:compacted\/|warc\/compacted-)(\d+)/.exec(file)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export const manifestFileOf = (generation: number): string =>
  `${COMPACTED_DIRECTORY}/${generationName(generation)}.json`;

const isManifest = ({ file }: StoredFile): boolean => /\/\d+\.json$/.test(file);

function damaged(folder: CrawlFolder, file: string): UserError {
  const { path } = damageAt(folder, file, 0);
  return new UserError(`${path} is damaged or missing, and says which logs count. Restore it from a backup.`);
}

function parseCompaction(folder: CrawlFolder, file: string, text: string): Compaction {
  try {
    const compaction: Compaction = JSON.parse(text);
    const isWhole = Object.keys(NO_COMPACTION).every((key) => key in compaction);
    if (isWhole && compaction.generation === generationOf(file)) return compaction;
  } catch {
    // Named below.
  }
  throw damaged(folder, file);
}

/** A manifest never changes, so it need be read only once. */
const lastRead = new WeakMap<CrawlFolder, Compaction>();

/** Whether workers' logs have been removed cannot be told from a folder that has lost its manifest. */
async function checkNeverCompacted(folder: CrawlFolder, files: readonly StoredFile[]): Promise<void> {
  const newest = files.at(-1);
  const wasLost = newest && ((generationOf(newest.file) ?? 0) > 1 || (await folder.list('log')).length === 0);
  if (wasLost) throw damaged(folder, manifestFileOf(generationOf(newest.file) ?? 0));
}

/** The last compaction, and all that lies in its directory. */
export async function listCompacted(folder: CrawlFolder): Promise<{ compaction: Compaction; files: StoredFile[] }> {
  for (let isRetry = false; ; isRetry = true) {
    const files = await folder.list(COMPACTED_DIRECTORY);
    const manifest = files.findLast(isManifest)?.file;
    if (!manifest) {
      // A listing can miss both the manifest that goes and the one that comes.
      if (files.length > 0 && !isRetry) continue;
      await checkNeverCompacted(folder, files);
      return { compaction: NO_COMPACTION, files };
    }
    const known = lastRead.get(folder);
    if (known && known.generation === generationOf(manifest)) return { compaction: known, files };
    const text = await folder.text(manifest);
    if (text === undefined) continue;
    const compaction = parseCompaction(folder, manifest, text);
    lastRead.set(folder, compaction);
    return { compaction, files };
  }
}

export const readCompaction = async (folder: CrawlFolder): Promise<Compaction> =>
  (await listCompacted(folder)).compaction;
