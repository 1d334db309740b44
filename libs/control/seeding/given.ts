import { open } from 'node:fs/promises';
import type { Logger } from 'pino';
import { codeOf, formatCount, messageOf, UsageError } from '../../base/index.ts';
import type { Settings } from '../../config/index.ts';
import { parseSeed, readSeedList, type Seed } from '../../seeds/index.ts';
import type { StoredSeed } from '../../storage/index.ts';

const MAX_REPORTED = 100;

/** The seeds that a command was given. `first` is known before anything is written. */
export interface GivenSeeds {
  readonly first: string;
  readonly rows: AsyncIterable<StoredSeed>;
}

type Sources = Pick<Settings, 'seeds' | 'seedsFile' | 'seedsColumn'> & Partial<Pick<Settings, 'render'>>;

/** For seeds that the operator did not type: which of them may open their host to private addresses. */
export type Opens = (seed: Seed) => boolean;

const stored = (typed: string, { url, isSchemeless: bare }: Seed, opens: boolean): StoredSeed => ({
  typed,
  url,
  ...(bare && { bare }),
  ...(opens && { opens }),
});

async function openList(file: string): Promise<AsyncIterable<Buffer>> {
  if (file === '-') return process.stdin;
  try {
    const handle = await open(file);
    if (!(await handle.stat()).isDirectory()) return handle.createReadStream();
    await handle.close();
    throw new Error('it is a folder');
  } catch (error) {
    throw new UsageError(
      `Cannot read the seed list ${file} (${codeOf(error) ?? messageOf(error)}). Check --seeds-file.`,
    );
  }
}

async function* rowsOf(
  { seeds, seedsFile, seedsColumn, render = 'off' }: Sources,
  log: Logger,
  opens?: Opens,
): AsyncGenerator<StoredSeed> {
  const withItsRoute = (seed: Seed): Seed =>
    render === 'off' ? seed : { ...seed, url: seed.url + (seed.route ?? '') };
  const typed = seeds.map((text) => {
    const seed = parseSeed(text);
    if ('problem' in seed) throw new UsageError(seed.problem);
    return stored(text, withItsRoute(seed), opens?.(seed) ?? true);
  });
  if (seedsFile === undefined) return yield* typed;
  const name = seedsFile === '-' ? 'standard input' : seedsFile;
  let problems = 0;
  // The typed seeds wait for the list's first row, so that a list that cannot be read is refused before any change.
  for await (const row of readSeedList(await openList(seedsFile), {
    name,
    ...(seedsColumn && { column: seedsColumn }),
  })) {
    yield* typed.splice(0);
    if ('problem' in row && ++problems <= MAX_REPORTED)
      log.warn({ line: row.line }, `${name}, line ${row.line}: ${row.problem}`);
    // A name in a list may be a stranger's, and must not lead into the private network.
    yield 'problem' in row
      ? { typed: row.typed, problem: row.problem }
      : stored(row.typed, withItsRoute(row), opens?.(row) ?? row.hasLiteralHost);
  }
  yield* typed;
  if (problems > MAX_REPORTED)
    log.warn(`${name} has ${formatCount(problems)} lines that are no URL. The crawl's seeds/ folder lists them.`);
}

/** Undefined when no seeds were given at all. */
export async function givenSeeds(sources: Sources, log: Logger, opens?: Opens): Promise<GivenSeeds | undefined> {
  if (sources.seeds.length === 0 && sources.seedsFile === undefined) return undefined;
  const rest = rowsOf(sources, log, opens);
  const read: StoredSeed[] = [];
  async function* rows(): AsyncGenerator<StoredSeed> {
    yield* read;
    yield* rest;
  }
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    read.push(next.value);
    if (next.value.url) return { first: next.value.url, rows: rows() };
  }
  throw new UsageError(`The seed list ${sources.seedsFile} holds no URL. Put one on each line.`);
}
