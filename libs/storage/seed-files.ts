/** Seeds go to the folder first and to Redis from there, so that seeding which was cut off can be repeated. */
import { createHash } from 'node:crypto';
import type { CrawlFolder } from './folder/index.ts';

const CHUNK_LENGTH = 1 << 16;

/** A line of a file in seeds/: one row of the user's input. */
export interface StoredSeed {
  readonly typed: string;
  /** Missing where the row was no URL. */
  readonly url?: string;
  readonly problem?: string;
  /** It was typed with no scheme. */
  readonly bare?: true;
  /** Its host may have a private address. */
  readonly opens?: true;
}

export const seedFiles = async (folder: CrawlFolder): Promise<string[]> =>
  (await folder.list('seeds')).map(({ file }) => file);

/** Stores the rows as a new file, unless the very same ones are there. */
export async function storeSeeds(folder: CrawlFolder, seeds: AsyncIterable<StoredSeed>): Promise<void> {
  const hash = createHash('sha256');
  async function* text(): AsyncGenerator<string> {
    let lines = '';
    for await (const seed of seeds) {
      lines += `${JSON.stringify(seed)}\n`;
      if (lines.length < CHUNK_LENGTH) continue;
      hash.update(lines);
      yield lines;
      lines = '';
    }
    hash.update(lines);
    yield lines;
  }
  await folder.putAs(text(), async () => {
    const ending = `-${hash.digest('hex').slice(0, 16)}.jsonl`;
    const files = await seedFiles(folder);
    const isKnown = files.some((file) => file.endsWith(ending));
    return isKnown ? undefined : `seeds/${String(files.length + 1).padStart(5, '0')}${ending}`;
  });
}

export async function* readSeeds(folder: CrawlFolder, file: string): AsyncGenerator<StoredSeed[]> {
  for await (const lines of folder.lines(file)) yield lines.map(({ text }) => JSON.parse(text));
}

/** Every row of every seed file, in the order in which they were given. */
export async function* seedRows(folder: CrawlFolder): AsyncGenerator<StoredSeed> {
  for (const file of await seedFiles(folder)) for await (const rows of readSeeds(folder, file)) yield* rows;
}
