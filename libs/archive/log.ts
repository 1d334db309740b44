import { hash } from 'node:crypto';
import type { CrawlFolder, StoredFile } from '../folder/index.ts';
import type { LogLine } from './record.ts';

export const listLogs = (folder: CrawlFolder): Promise<StoredFile[]> => folder.list('log');

/** A log's lines in batches, each with the offset just past it. A power cut can leave junk, but only uncommitted. */
export async function* readLog(
  folder: CrawlFolder,
  file: string,
  start?: number,
  end?: number,
  containing = '',
): AsyncGenerator<{ line: LogLine; end: number }[]> {
  for await (const batch of folder.lines(file, start, end)) {
    const parsed = [];
    for (const each of batch) {
      if (!each.text.includes(containing)) continue;
      try {
        parsed.push({ line: JSON.parse(each.text), end: each.end });
      } catch {}
    }
    yield parsed;
  }
}

/** Records that these leases ended uncommitted. Repeating it changes nothing. */
export async function listVoid(folder: CrawlFolder, tokens: readonly string[]): Promise<void> {
  if (tokens.length === 0) return;
  const text = `${tokens.join('\n')}\n`;
  await folder.put(`void/${hash('sha256', text).slice(0, 16)}.txt`, text);
}

/** The tokens whose lines every reader drops. */
export async function readVoid(folder: CrawlFolder): Promise<Set<string>> {
  const tokens = new Set<string>();
  for (const { file } of await folder.list('void')) {
    for await (const batch of folder.lines(file)) for (const { text } of batch) tokens.add(text);
  }
  return tokens;
}
