import { createReadStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { batched } from './stream.ts';

const RUN_CHARACTERS = 2_000_000;
/** More runs are merged in steps, so that neither memory nor open files grow with the lines. */
const MAX_OPEN_RUNS = 128;

/** Holds one small chunk, where readline reads a thousand lines ahead in each of the open files. */
async function* linesOf(path: string): AsyncGenerator<string, undefined> {
  let rest = '';
  for await (const chunk of createReadStream(path, { encoding: 'utf8', highWaterMark: 8 * 1024 })) {
    const lines: string[] = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

/** The lines of sorted files, in order, each with its line feed. */
async function* merged(paths: readonly string[]): AsyncGenerator<string> {
  const readers = paths.map(linesOf);
  try {
    // Each run's next line, the smallest last.
    const heads: { line: string; reader: (typeof readers)[number] }[] = [];
    const advance = async (reader: (typeof readers)[number]): Promise<void> => {
      const { value: line } = await reader.next();
      if (line === undefined) return;
      const place = heads.findLastIndex((head) => head.line >= line) + 1;
      heads.splice(place, 0, { line, reader });
    };
    for (const reader of readers) await advance(reader);
    for (let head = heads.pop(); head; head = heads.pop()) {
      yield `${head.line}\n`;
      await advance(head.reader);
    }
  } finally {
    await Promise.all(readers.map((reader) => reader.return(undefined)));
  }
}

/** Keeps more lines than fit in memory, in files whose names start with `path`, and gives them back sorted. */
export class LineSorter {
  private readonly path: string;
  private readonly runCharacters: number;
  private readonly runs: string[] = [];
  private written = 0;
  private lines: string[] = [];
  private characters = 0;

  constructor(path: string, runCharacters = RUN_CHARACTERS) {
    this.path = path;
    this.runCharacters = runCharacters;
  }

  async add(line: string): Promise<void> {
    this.lines.push(line);
    this.characters += line.length;
    if (this.characters >= this.runCharacters) await this.spill();
  }

  /** Each line with its line feed. */
  async *sorted(): AsyncGenerator<string> {
    await this.spill();
    while (this.runs.length > MAX_OPEN_RUNS) {
      const oldest = this.runs.splice(0, Math.min(MAX_OPEN_RUNS, this.runs.length - MAX_OPEN_RUNS + 1));
      await this.writeRun(batched(merged(oldest)));
      for (const run of oldest) await rm(run);
    }
    yield* merged(this.runs);
  }

  private async spill(): Promise<void> {
    if (this.lines.length === 0) return;
    await this.writeRun(`${this.lines.sort().join('\n')}\n`);
    this.lines = [];
    this.characters = 0;
  }

  private async writeRun(content: string | AsyncIterable<Buffer>): Promise<void> {
    const run = `${this.path}-${this.written++}`;
    await writeFile(run, content);
    this.runs.push(run);
  }
}
