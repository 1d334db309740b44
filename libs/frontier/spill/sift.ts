import { BANDS, type QueueEntry } from '../../model/index.ts';
import { changesAnything, prepareChange, type Sieve, verdictsOn } from '../sieve.ts';
import type { SpillFiles } from './files.ts';
import { type Place, partOf, type Run } from './run.ts';

export interface SiftedList {
  readonly place: Place;
  /** Its runs as they are now. */
  runs(): Promise<Run[]>;
  decode(line: string): QueueEntry;
}

/** Whether `part` is what a load has left of `run`. */
const isPartOf = (part: Run, run: Run): boolean =>
  part.file === run.file && part.offset >= run.offset && part.offset < run.offset + run.bytes;

async function siftRun(
  files: SpillFiles,
  { place, decode }: SiftedList,
  run: Run,
  sieve: Sieve,
): Promise<'done' | 'changed' | 'ended'> {
  const lines = await files.read(run);
  const texts = lines.map(({ text }) => text);
  const verdicts = verdictsOn(sieve, texts, decode, 'band' in place ? place.band : undefined);
  if (!changesAnything(verdicts)) return 'done';
  if (!(await prepareChange(sieve, verdicts))) return 'ended';
  const changes = texts.map((text) => verdicts.changes[text]);
  const moved = [...BANDS.keys()].flatMap((band) => {
    const own = lines.filter((_, at) => changes[at] && 'band' in changes[at] && changes[at].band === band);
    return own.length > 0 ? { band, run: partOf(run, own), size: own.length } : [];
  });
  const dropped = changes.filter((change) => change && 'reason' in change);
  const kept = lines.filter((_, at) => !changes[at]);
  return (await files.shorten(place, run, kept, { operation: 'sift', dropped, moved })) ? 'done' : 'changed';
}

/** Sifts what a list has in files. No line comes back to Redis for that. False if the sieve no longer holds. */
export async function siftRuns(files: SpillFiles, list: SiftedList, sieve: Sieve): Promise<boolean> {
  for (const listed of await list.runs()) {
    let run: Run | undefined = listed;
    while (run) {
      const outcome = await siftRun(files, list, run, sieve);
      if (outcome === 'ended') return false;
      run = outcome === 'changed' ? (await list.runs()).find((part) => isPartOf(part, listed)) : undefined;
    }
  }
  return true;
}
