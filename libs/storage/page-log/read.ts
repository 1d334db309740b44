// The logs as they lie in the folder, uncommitted lines included. To read what counts, use a LogView.
import type { CrawlFolder } from '../folder/index.ts';
import { type LogLine, type LogSpan, type PlacedLine, parseLine } from './line.ts';

const TAIL_BYTES = 8192;
const WINDOW_BYTES = 1 << 18;
const LINE_START = '{"kind":"';

/** Damage that takes a line's end joins the next line to it, and that one may be whole. */
function lineAfterJunk(file: string, text: string, end: number): PlacedLine | undefined {
  const rest = text.slice(Math.max(0, text.lastIndexOf(LINE_START)));
  const line = parseLine(rest);
  return line && { file, start: end - Buffer.byteLength(rest) - 1, end, line };
}

/** The span's lines, a few hundred at a time. Those that lack the text `containing` are not even parsed. */
export async function* readLog(folder: CrawlFolder, span: LogSpan, containing = ''): AsyncGenerator<PlacedLine[]> {
  const { file } = span;
  let { start } = span;
  for await (const texts of folder.lines(file, span.start, span.end)) {
    const lines: PlacedLine[] = [];
    for (const { text, end } of texts) {
      if (text.includes(containing)) {
        const line = parseLine(text);
        const placed = line ? { file, start, end, line } : lineAfterJunk(file, text, end);
        if (placed) lines.push(placed);
      }
      start = end;
    }
    yield lines;
  }
}

/** The span's lines, last first. It reads no further back than its caller goes. Not for a store. */
export async function* readLogBackwards(folder: CrawlFolder, span: LogSpan): AsyncGenerator<PlacedLine> {
  for (let { end } = span; end > span.start; ) {
    const start = await endOfWholeLines(folder, { ...span, end: end - WINDOW_BYTES });
    const batches: PlacedLine[][] = [];
    for await (const batch of readLog(folder, { ...span, start, end })) batches.push(batch);
    yield* batches.flat().reverse();
    end = start;
  }
}

/** The line at a place that a follower gave. */
export async function readLineAt(folder: CrawlFolder, span: LogSpan): Promise<LogLine | undefined> {
  for await (const [first] of readLog(folder, span)) if (first) return first.line;
  return undefined;
}

/** The offset past the span's last whole line. An object in a store is never torn. */
export async function endOfWholeLines(folder: CrawlFolder, { file, start, end }: LogSpan): Promise<number> {
  if (folder.store) return end;
  for (let to = end; to > start; to -= TAIL_BYTES) {
    const from = Math.max(start, to - TAIL_BYTES);
    const newline = (await folder.slice(file, from, to - from)).lastIndexOf('\n');
    if (newline !== -1) return from + newline + 1;
  }
  return start;
}
