import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';

const RUN_CHARACTERS = 2_000_000;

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

/** Keeps more lines than fit in memory, in files whose names start with `path`, and gives them back sorted. */
export class LineSorter {
  private readonly path: string;
  private readonly runCharacters: number;
  private readonly runs: string[] = [];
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
    const readers = this.runs.map(linesOf);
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

  private async spill(): Promise<void> {
    if (this.lines.length === 0) return;
    const run = `${this.path}-${this.runs.length}`;
    await writeFile(run, `${this.lines.sort().join('\n')}\n`);
    this.runs.push(run);
    this.lines = [];
    this.characters = 0;
  }
}
