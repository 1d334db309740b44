// What bounds a worker's memory, whatever it fetches. A body never waits for memory while it comes: it goes to disk.
// Only reading one waits, and a visit waits only while it holds no content, so the holders can always finish.
import { Allowance, Spooler, type SpoolPlace } from '../base/bytes/index.ts';

/** The content that the process's visits are reading, and the links that its turns are committing. */
const reading = new Allowance(24_000_000);

/** Large bodies that are being decoded or packed. Two leave threads free for the file system. */
export const streaming = new Allowance(2);

/** Runs `work` with these bytes counted, so that no further page is read while too many wait for their commit. */
export async function holding<T>(bytes: number, work: () => Promise<T>): Promise<T> {
  reading.take(bytes);
  return work().finally(() => reading.giveBack(bytes));
}

/** What one visit holds: the bodies of its requests, and its page's content. */
export class VisitMemory {
  readonly spooler: Spooler;
  private contentBytes = 0;

  constructor(place: SpoolPlace | undefined) {
    this.spooler = new Spooler(place);
  }

  /** Lets go of any earlier content. Undefined if there is room for more at once. */
  waitForRoom(): Promise<void> | undefined {
    this.dropContent();
    return reading.wait();
  }

  /** To be called as soon as there is room, with nothing awaited in between. */
  holdContent(bytes: number): void {
    reading.take(bytes);
    this.contentBytes += bytes;
  }

  dropContent(): void {
    reading.giveBack(this.contentBytes);
    this.contentBytes = 0;
  }

  close(): void {
    this.dropContent();
    this.spooler.close();
  }
}
