// Readers note damage and go on, so that all that is readable is used. Whoever started the reading names it at the end.
import { UserError } from '../../base/index.ts';
import type { CrawlFolder } from './folder.ts';

const MAX_NAMED = 10;

/** Where a file stops being readable. */
export interface Damage {
  /** The file's whole path, or its address in a store. */
  readonly path: string;
  readonly offset: number;
}

/** A WARC record is missing or damaged. The crawl's other records may be whole. */
export class UnreadableRecord extends UserError {
  readonly damage: Damage;

  constructor(message: string, damage: Damage) {
    super(message);
    this.damage = damage;
  }
}

/** For each folder, the first damaged byte of each file. */
const noted = new WeakMap<CrawlFolder, Map<string, number>>();

export const damageAt = (folder: CrawlFolder, file: string, offset: number): Damage => ({
  path: `${folder.s3?.url ?? folder.path}/${file}`,
  offset,
});

export function noteDamage(folder: CrawlFolder, { path, offset }: Damage): void {
  const files = noted.get(folder) ?? new Map<string, number>();
  files.set(path, Math.min(offset, files.get(path) ?? offset));
  noted.set(folder, files);
}

/** For `catch`: notes an unreadable record, and gives nothing in its place. */
export const skipUnreadable =
  (folder: CrawlFolder) =>
  (error: unknown): undefined => {
    if (!(error instanceof UnreadableRecord)) throw error;
    noteDamage(folder, error.damage);
    return undefined;
  };

export const hasDamage = (folder: CrawlFolder): boolean => noted.has(folder);

/** Names the damage that was met in these folders since the last call, if any was. */
export function takeDamage(...folders: CrawlFolder[]): string | undefined {
  const files = new Map(folders.flatMap((folder) => [...(noted.get(folder) ?? [])]));
  for (const folder of folders) noted.delete(folder);
  if (files.size === 0) return undefined;
  const places = [...files].slice(0, MAX_NAMED).map(([path, offset]) => `${path} at byte ${offset}`);
  if (files.size > MAX_NAMED) places.push(`and ${files.size - MAX_NAMED} more files`);
  const fix = 'Restore them from a backup, or crawl again';
  return `Pages are left out, since files are damaged or missing: ${places.join(', ')}. The rest was read. ${fix}.`;
}

export function throwIfDamaged(...folders: CrawlFolder[]): void {
  const damage = takeDamage(...folders);
  if (damage) throw new UserError(damage);
}
