import { hash } from 'node:crypto';
import type { LogLine } from '../archive/capture.ts';
import type { CrawlFolder, StoredFile } from '../folder/index.ts';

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
export async function writeVoidList(folder: CrawlFolder, tokens: readonly string[]): Promise<void> {
  if (tokens.length === 0) return;
  const text = `${tokens.join('\n')}\n`;
  await folder.put(`void/${hash('sha256', text).slice(0, 16)}.txt`, text);
}

/** A void list is named by its content, so it need be read only once. */
const voidLists = new WeakMap<CrawlFolder, Map<string, readonly string[]>>();

/** The tokens whose lines every reader drops. */
export async function readVoid(folder: CrawlFolder): Promise<Set<string>> {
  const known = voidLists.get(folder);
  const lists = new Map<string, readonly string[]>();
  for (const { file } of await folder.list('void')) {
    lists.set(file, known?.get(file) ?? ((await folder.text(file)) ?? '').split('\n').slice(0, -1));
  }
  voidLists.set(folder, lists);
  return new Set([...lists.values()].flat());
}
