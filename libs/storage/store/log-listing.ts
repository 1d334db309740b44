import { type Bucket, MAX_KEYS, type StoredObject } from './bucket.ts';

/** After a jump, most of a long page would be objects that are known already. */
const FIRST_PAGE = 16;

/** Equal for the files that one writer put into one folder. */
export const writerOf = (file: string): string => file.slice(0, file.lastIndexOf('-'));

/** The name of a writer's object. Its objects sort in the order in which it put them. */
export const objectName = (writer: string, number: number): string => `${writer}-${String(number).padStart(8, '0')}`;

/**
 * The listing of a folder in which each writer only adds objects that sort after its others. Bringing it up to date
 * costs about one request a writer, however many objects there are.
 */
export class LogListing {
  private readonly bucket: Bucket;
  private readonly folder: string;
  private readonly writers = new Map<string, StoredObject[]>();
  private idle: Promise<unknown> = Promise.resolve();

  constructor(bucket: Bucket, folder: string, known: readonly StoredObject[] = []) {
    this.bucket = bucket;
    this.folder = folder;
    for (const object of known) this.add(object);
  }

  /** At least all that was there at the call, in the order of their names. */
  list(): Promise<StoredObject[]> {
    const listed = this.idle.then(() => this.refresh());
    this.idle = listed.catch(() => {});
    return listed;
  }

  /** The known objects that the same writer put next. */
  following(file: string, count: number): StoredObject[] {
    const objects = this.writers.get(writerOf(file)) ?? [];
    let low = 0;
    let high = objects.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((objects[middle]?.file ?? '') <= file) low = middle + 1;
      else high = middle;
    }
    return objects.slice(low, low + count);
  }

  private async refresh(): Promise<StoredObject[]> {
    let after = '';
    let maxKeys = this.writers.size > 0 ? FIRST_PAGE : MAX_KEYS;
    for (;;) {
      const { objects, hasMore } = await this.bucket.page(this.folder, after, maxKeys);
      for (const object of objects) this.add(object);
      const last = objects.at(-1)?.file;
      if (!hasMore || !last) break;
      // Jumps over what is known of the writer at which the page ended.
      after = this.writers.get(writerOf(last))?.at(-1)?.file ?? last;
      maxKeys = after === last ? Math.min(MAX_KEYS, maxKeys * 8) : FIRST_PAGE;
    }
    return [...this.writers.keys()].sort().flatMap((writer) => this.writers.get(writer) ?? []);
  }

  private add(object: StoredObject): void {
    const writer = writerOf(object.file);
    const known = this.writers.get(writer) ?? [];
    if (object.file > (known.at(-1)?.file ?? '')) known.push(object);
    this.writers.set(writer, known);
  }
}
