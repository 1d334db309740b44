// A compaction copies the WARC records that are still needed out of files that it then removes. Queued visits and slow
// readers still hold pointers to those, and the lists of the last few compactions say where each record went.
import { StringTable } from '../../base/tables/index.ts';
import type { WarcPointer } from '../../model/index.ts';
import { type CrawlFolder, isMissing } from '../folder/index.ts';
import { type Compaction, type MoveList, readCompaction } from '../page-log/compacted.ts';

/** A worker asks for each visit, and looks for a new compaction only this often. */
const RECENT_MS = 1000;

type Place = Pick<WarcPointer, 'file' | 'offset'>;

export const placeName = ({ file, offset }: Place): string => `${file} ${offset}`;

export const moveLine = (from: Place, to: Place): string => `${placeName(from)} ${placeName(to)}\n`;

async function readMoveList(folder: CrawlFolder, { file, size }: MoveList): Promise<StringTable<Place>> {
  const places = new StringTable<Place>();
  for await (const lines of folder.lines(file, 0, size)) {
    for (const { text } of lines) {
      const [fromFile, fromOffset, toFile = '', toOffset] = text.split(' ');
      places.set(`${fromFile} ${fromOffset}`, { file: toFile, offset: Number(toOffset) });
    }
  }
  return places;
}

/** The moves that one compaction knows of. A list is read when a pointer first leads into one of its sources. */
class Moves {
  private readonly folder: CrawlFolder;
  private readonly lists: { list: MoveList; sources: ReadonlySet<string>; places?: Promise<StringTable<Place>> }[];

  constructor(folder: CrawlFolder, { moves }: Compaction) {
    this.folder = folder;
    this.lists = moves.map((list) => ({ list, sources: new Set(list.sources) }));
  }

  /** Undefined for a record that was dropped. */
  async follow<Pointer extends WarcPointer>(given: Pointer): Promise<Pointer | undefined> {
    let pointer = given;
    for (const each of this.lists) {
      if (!each.sources.has(pointer.file)) continue;
      each.places ??= readMoveList(this.folder, each.list).catch((error: unknown) => {
        each.places = undefined;
        throw error;
      });
      const place = (await each.places).get(placeName(pointer));
      if (!place) return undefined;
      pointer = { ...pointer, ...place };
    }
    return pointer;
  }
}

const knownMoves = new WeakMap<Compaction, Moves>();

export function movesOf(folder: CrawlFolder, compaction: Compaction): Pick<Moves, 'follow'> {
  const moves = knownMoves.get(compaction) ?? new Moves(folder, compaction);
  knownMoves.set(compaction, moves);
  return moves;
}

const recent = new WeakMap<CrawlFolder, { readonly until: number; readonly compaction: Promise<Compaction> }>();

/** For a pointer that is to go into a new line. It throws for a record that was dropped, even while its file is there. */
export async function presentPlaceOf<Pointer extends WarcPointer>(
  folder: CrawlFolder,
  pointer: Pointer,
): Promise<Pointer> {
  let known = recent.get(folder);
  if (!known || known.until < performance.now()) {
    known = { until: performance.now() + RECENT_MS, compaction: readCompaction(folder) };
    recent.set(folder, known);
  }
  const present = await movesOf(folder, await known.compaction).follow(pointer);
  if (!present) throw new Error('the record is no longer kept');
  return present;
}

/** Reads a record where the pointer says or, if that file is gone, where a compaction has put it. */
export async function followingMoves<T>(
  folder: CrawlFolder,
  pointer: WarcPointer,
  read: (pointer: WarcPointer) => Promise<T>,
): Promise<T> {
  try {
    return await read(pointer);
  } catch (error) {
    const moved = isMissing(error) && (await movesOf(folder, await readCompaction(folder)).follow(pointer));
    if (!moved || moved.file === pointer.file) throw error;
    return followingMoves(folder, moved, read);
  }
}
