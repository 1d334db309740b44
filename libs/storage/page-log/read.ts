// The logs as they lie in the folder, uncommitted lines included. To read what counts, use a LogView.
import type { CrawlFolder, StoredFile } from '../folder/index.ts';
import { type LogLine, type LogSpan, type PlacedLine, parseLine } from './line.ts';

const TAIL_BYTES = 8192;

export const listLogs = (folder: CrawlFolder): Promise<StoredFile[]> => folder.list('log');

/** The span's lines, a few hundred at a time. Those that lack the text `containing` are not even parsed. */
export async function* readLog(folder: CrawlFolder, span: LogSpan, containing = ''): AsyncGenerator<PlacedLine[]> {
  const { file } = span;
  let { start } = span;
  for await (const texts of folder.lines(file, span.start, span.end)) {
    const lines: PlacedLine[] = [];
    for (const { text, end } of texts) {
      const line = text.includes(containing) ? parseLine(text) : undefined;
      if (line) lines.push({ file, start, end, line });
      start = end;
    }
    yield lines;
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
