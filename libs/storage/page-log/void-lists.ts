import { hash } from 'node:crypto';
import type { CrawlFolder } from '../folder/index.ts';

/** Records that these leases ended uncommitted. Repeating it changes nothing. */
export async function writeVoidList(folder: CrawlFolder, tokens: readonly string[]): Promise<void> {
  if (tokens.length === 0) return;
  const text = `${tokens.join('\n')}\n`;
  await folder.put(`void/${hash('sha256', text).slice(0, 16)}.txt`, text);
}

/** A void list is named by its content, so it need be read only once. */
const knownLists = new WeakMap<CrawlFolder, Map<string, readonly string[]>>();

export async function readVoidLeases(folder: CrawlFolder): Promise<Set<string>> {
  const known = knownLists.get(folder);
  const lists = new Map<string, readonly string[]>();
  for (const { file } of await folder.list('void')) {
    lists.set(file, known?.get(file) ?? (await readList(folder, file)));
  }
  knownLists.set(folder, lists);
  return new Set([...lists.values()].flat());
}

async function readList(folder: CrawlFolder, file: string): Promise<string[]> {
  const text = (await folder.text(file)) ?? '';
  return text.split('\n').slice(0, -1);
}
